"""The process that works for Blender: `python -m unshade.blender.worker IDLE_SECONDS`. It never imports bpy.

Each line of its input names the folder of a call, or a model to load ahead of one. It ends when the input does, or
when no line has come for a while.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from threading import Lock, Thread

from ...errors import UnshadeError
from .protocol import JOB_PREFIX, Call

PACKAGE = __package__.removesuffix(".blender.worker")
LONGEST_JOB = 24 * 3600  # seconds; an older folder is one that a killed Blender left behind


def main(idle_seconds: float) -> None:
    messages: SimpleQueue[dict[str, str]] = SimpleQueue()
    # On Windows a library that is being loaded inspects the standard input, and hangs if a thread is reading that.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    leaving = Lock()

    def listen() -> None:
        last = None
        for line in os.fdopen(pipe):
            messages.put(message := json.loads(line))
            last = message.get("folder", last)
        leaving.acquire()
        if last:
            for _ in range(3):  # the work in hand may be adding a file
                shutil.rmtree(Path(last).parent, ignore_errors=True)
        os._exit(0)  # Blender is gone, so nobody waits for the work in hand

    Thread(target=listen, daemon=True).start()
    Thread(target=_remove_abandoned_folders).start()
    with suppress(Empty), ExitStack() as end:
        end.callback(leaving.acquire)  # work that fails for want of its folder must not cut the removal short
        while True:
            message = messages.get(timeout=idle_seconds)
            if "folder" in message:
                _serve(Call.read(Path(message["folder"])))
            else:
                resolve_name(f"{PACKAGE}.blender.worker.delighting:warm_up")(**message)


def _serve(call: Call) -> None:
    try:
        call.reply("value", resolve_name(f"{PACKAGE}.{call.function}")(call, **call.arguments))
    except (UnshadeError, ValueError, OSError) as error:
        call.reply("error", str(error))
    except MemoryError:
        call.reply("error", "not enough memory; close other programs or scale it down")


def _remove_abandoned_folders() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{JOB_PREFIX}*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - LONGEST_JOB:
                shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(float(sys.argv[1]))
