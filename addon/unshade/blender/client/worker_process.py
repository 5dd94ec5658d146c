"""Blender's hold on its one worker, which stays alive between clicks so that the models load once."""

import atexit
import json
import signal
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import Any

from ...errors import UnshadeError
from .. import preferences
from ..worker.protocol import LAST_REPLIES, Call, Kind, new_replies
from .process import NO_WINDOW, command_line

IDLE_SECONDS = 300.0
KILLED = (-9, 137)  # by a user, or by Linux or macOS when memory runs out
NO_MEMORY = (0xC0000017, 0xC000012D)  # Windows' STATUS_NO_MEMORY and STATUS_COMMITMENT_LIMIT


class Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()
        self._warm: dict[str, str] = {}

    def start(self) -> subprocess.Popen[bytes]:
        """Does nothing while the process lives, unless the preferences call for another."""
        command = command_line("blender.worker", str(IDLE_SECONDS))
        if not self.process or self.process.poll() is not None or self.process.args != command:
            self.stop()
            self._log = log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            process = subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=log, stderr=log, creationflags=NO_WINDOW
            )
            self.process = self._cleanup.enter_context(process)
            self._cleanup.callback(process.kill)
        return self.process

    def warm_up(self, model: str) -> None:
        """Have a process wait with `model` loaded, since a click is likely. Cheap enough for each redraw."""
        wanted, code = {"model": model, "device": preferences.device()}, self.process and self.process.poll()
        is_ready = self.process and code is None and wanted == self._warm
        if not is_ready and not code:  # one that has crashed would do so again, and only a click can report that
            with suppress(UnshadeError, OSError):
                self._send(wanted)
                self._warm = wanted

    def stop(self) -> None:
        self.process, self._warm = None, {}
        self._cleanup.close()

    def work(self, call: Call) -> Generator[tuple[Kind, Any] | None, None, None]:
        """Yields each reply to `call`, and None while there is none. Closing it before the last stops the process."""
        call.write()
        process = self._send({"folder": str(call.folder)})
        try:
            with call.replies.open("rb") as file:
                kind = ""
                while True:
                    code = process.poll()  # first, so that no reply that came before the end is missed
                    for kind, content in new_replies(file):
                        yield kind, content
                    if kind in LAST_REPLIES:
                        return
                    if code == 0:  # its idle time ran out just as the call was sent
                        process = self._send({"folder": str(call.folder)})
                    elif code:
                        raise UnshadeError(self._last_words(code))
                    yield None
        except BaseException:
            self.stop()
            raise

    def _send(self, message: dict[str, str]) -> subprocess.Popen[bytes]:
        process = self.start()
        assert process.stdin
        with suppress(OSError):  # it has just ended, and its exit code says why
            process.stdin.write(f"{json.dumps(message)}\n".encode())
        return process

    def _last_words(self, code: int) -> str:
        self._log.seek(0)
        log = self._log.read().decode(errors="replace")
        print(log, end="")
        return f"Unshade's worker {ending(code, log)}"


def ending(code: int, log: str) -> str:
    """What became of a process, by its exit code and its output."""
    unchanged = "and nothing was changed"
    if code == 1 and log.strip():  # a Python traceback, which ends with the cause
        return f"failed, {unchanged}: {log.strip().splitlines()[-1]}"
    if code in NO_MEMORY:
        return f"ran out of memory, {unchanged}; close other programs or use a smaller photo"
    if code == 1:  # as Windows' Task Manager ends a process
        return f"was stopped from outside, {unchanged}"
    if code in KILLED:
        return f"was stopped from outside, {unchanged}. If you did not stop it, the system was short of memory"
    name = f"{code:#x}" if code > 255 else signal.strsignal(-code) if code < 0 else code
    return f"crashed ({name}), {unchanged}; try again, and report it if it repeats"


WORKER = Worker()
atexit.register(WORKER.stop)
