"""Blender's hold on its one worker, which stays alive between clicks so that the models load once."""

import atexit
import json
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ...errors import UnshadeError
from ..worker.protocol import LAST_REPLIES, Call, Kind, new_replies
from .process import command_line

IDLE_SECONDS = 300.0


class Worker:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def start(self) -> subprocess.Popen[bytes]:
        """Does nothing while the process lives."""
        if not self.process or self.process.poll() is not None:
            self.stop()
            self._log = log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            command = command_line("blender.worker", str(IDLE_SECONDS))
            process = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=log, stderr=log)
            self.process = self._cleanup.enter_context(process)
            self._cleanup.callback(process.kill)
        return self.process

    def stop(self) -> None:
        self.process = None
        self._cleanup.close()

    def work(self, call: Call) -> Generator[tuple[Kind, Any] | None, None, None]:
        """Yields each reply to `call`, and None while there is none. Closing it before the last stops the process."""
        call.write()
        process = self._send(call.folder)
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
                        process = self._send(call.folder)
                    elif code:
                        raise UnshadeError(self._last_words(code))
                    yield None
        except BaseException:
            self.stop()
            raise

    def _send(self, folder: Path) -> subprocess.Popen[bytes]:
        process = self.start()
        assert process.stdin
        with suppress(OSError):  # it has just ended, and its exit code says why
            process.stdin.write(f"{json.dumps(str(folder))}\n".encode())
        return process

    def _last_words(self, code: int) -> str:
        self._log.seek(0)
        log = self._log.read().decode(errors="replace")
        print(log, end="")
        if code == 1 and log.strip():  # a Python traceback, which ends with the cause
            return f"Unshade's worker failed, and nothing was changed: {log.strip().splitlines()[-1]}"
        advice = "If memory ran out, use a smaller photo"
        return f"Unshade's worker was stopped (code {code}), and nothing was changed. {advice}"


WORKER = Worker()
atexit.register(WORKER.stop)
