"""The server's process, and all the processes that it starts."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import BinaryIO, cast

_SECONDS_BEFORE_KILLING = 3
_EXIT_CODE_OF_SIGNALS = 128

# It leads the server's process group, and kills that once its input ends. So it does even if the proxy is killed.
_WATCHDOG = ["/bin/sh", "-c", "trap '' HUP INT QUIT TERM; read -r _; kill -s KILL 0"]


class Server:
    """Raises OSError if the command cannot be run."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._watchdog: subprocess.Popen[bytes] | None = None
        if sys.platform == "win32":
            program = shutil.which(command[0]) or command[0]  # Windows itself does not find npx.cmd.
            self._process = subprocess.Popen([program, *command[1:]], stdin=pipe, stdout=pipe)
        else:
            self._watchdog = subprocess.Popen(_WATCHDOG, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0)
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=self._watchdog.pid)
        self.input = cast(BinaryIO, self._process.stdin)
        self.output = cast(BinaryIO, self._process.stdout)

    def stop(self, signal_number: int = signal.SIGTERM) -> None:
        """Send the signal, and kill the server if it does not exit."""
        self._send(signal_number)
        timer = threading.Timer(_SECONDS_BEFORE_KILLING, self._kill)
        timer.daemon = True
        timer.start()

    def wait(self) -> int:
        """Its exit code, as a shell gives it. Whatever it has left running is killed."""
        code = self._process.wait()
        self._kill()
        if self._watchdog:
            self._watchdog.wait()
        return code if code >= 0 else _EXIT_CODE_OF_SIGNALS - code

    def _kill(self) -> None:
        if self._watchdog:
            self._send(signal.SIGKILL)
        self._process.kill()  # It may have left the group.

    def _send(self, signal_number: int) -> None:
        if self._watchdog is None:
            self._process.terminate()
        elif self._watchdog.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._watchdog.pid, signal_number)
