"""Work that may be slow, and must then not hold up the messages behind it."""

import threading
from collections.abc import Callable

_MOST_AT_ONCE = 32
_SECONDS_OF_PATIENCE = 0.2
_SECONDS_BEHIND_A_SLOW_JOB = 0.02


def start_thread(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


class Jobs:
    def __init__(self) -> None:
        self._free = threading.Semaphore(_MOST_AT_ONCE)
        self._waiting = threading.Lock()
        self._slow: threading.Thread | None = None

    def start(self, job: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            try:
                job()
            finally:
                self._free.release()

        self._free.acquire()
        return start_thread(run)

    def start_in_order(self, job: Callable[[], None]) -> None:
        """Wait a moment for it, so that all but a slow job keep their place among the messages."""
        is_behind_slow_job = self._slow is not None and self._slow.is_alive()
        thread = self.start(job)
        thread.join(_SECONDS_BEHIND_A_SLOW_JOB if is_behind_slow_job else _SECONDS_OF_PATIENCE)
        if thread.is_alive() and not is_behind_slow_job:
            self._slow = thread

    def wait(self) -> None:
        """Until all have ended."""
        with self._waiting:
            for _ in range(_MOST_AT_ONCE):
                self._free.acquire()
            self._free.release(_MOST_AT_ONCE)
