"""The process that works for Blender: `python -m unshade.blender.worker IDLE_SECONDS`. It never imports bpy.

Each line of its input names the folder of a call. It ends when the input does, or when no line has come for a while.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from threading import Thread

from ...errors import UnshadeError
from .protocol import Call

PACKAGE = __package__.removesuffix(".blender.worker")


def main(idle_seconds: float) -> None:
    folders: SimpleQueue[Path] = SimpleQueue()
    # On Windows a library that is being loaded inspects the standard input, and hangs if a thread is reading that.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        for line in os.fdopen(pipe):
            folders.put(Path(json.loads(line)))
        os._exit(0)  # Blender is gone, so nobody waits for the work in hand

    Thread(target=listen, daemon=True).start()
    with suppress(Empty):
        while True:
            _serve(Call.read(folders.get(timeout=idle_seconds)))


def _serve(call: Call) -> None:
    try:
        call.reply("value", resolve_name(f"{PACKAGE}.{call.function}")(call, **call.arguments))
    except (UnshadeError, ValueError, OSError) as error:
        call.reply("error", str(error))
    except MemoryError:
        call.reply("error", "not enough memory; close other programs or scale it down")


if __name__ == "__main__":
    main(float(sys.argv[1]))
