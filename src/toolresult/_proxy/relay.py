"""Carry lines between the client and the server, with a thread for each direction."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import BinaryIO

from toolresult_files.limits import MAX_CHARACTERS

from . import log
from .exact_json import encoded
from .server import Server
from .session import Arrival, Session, failure, take_own_calls
from .wire import Line, Output, TooLong, lines_from, parse_line, split_noise, with_bad_bytes_escaped, without_mark

_SIGNALS = [number for number in signal.Signals if number.name in ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM")]
_QUICK_BYTES = 10_000
_SIGNS_OF_MEDIA = (b'"data', b'"blob"')
_SECONDS_TO_ANSWER = 60
_SECONDS_TO_EXIT = 3
_SECONDS_OF_SILENCE = 1
_SECONDS_BETWEEN_LOOKS = 0.1

_MOST_AT_ONCE = 32
_SECONDS_OF_PATIENCE = 0.2
_SECONDS_BEHIND_A_SLOW_JOB = 0.02


class Relay:
    def __init__(self, server: Server, session: Session, recording: BinaryIO | None) -> None:
        self._server = server
        self._session = session
        self._jobs = Jobs()
        # Not `sys.stdin`: Python cannot exit while a thread is reading that.
        self._from_client = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
        self._to_client = Output(open(sys.stdout.fileno(), "wb"))  # noqa: SIM115
        self._to_server = Output(server.input)
        self._recording = None if recording is None else Output(recording)
        self._silent_since: float | None = None

    def run(self) -> int:
        """Until the server exits. Gives its exit code."""
        for number in _SIGNALS:
            signal.signal(number, lambda received, frame: self._server.stop(received))
        start_thread(self._carry_requests)
        answers = start_thread(self._carry_answers)
        code = self._server.wait()
        for number in _SIGNALS:
            signal.signal(number, lambda received, frame: sys.exit(code))
        self._wait_for_last(answers)
        self._jobs.wait()
        return code

    def _wait_for_last(self, answers: threading.Thread) -> None:
        """A daemon that the server started may hold its output open for ever."""
        exited = time.monotonic()
        while answers.is_alive():
            answers.join(_SECONDS_BETWEEN_LOOKS)
            silent_since = self._silent_since
            if silent_since is not None and time.monotonic() - max(silent_since, exited) > _SECONDS_OF_SILENCE:
                return

    def _carry_requests(self) -> None:
        with contextlib.suppress(OSError):
            for raw in lines_from(self._from_client, MAX_CHARACTERS):
                if isinstance(raw, TooLong):
                    self._refuse(raw, sender=self._to_client, receiver=self._to_server)
                elif line := parse_line(raw):
                    self._from_client_line(line)
                else:
                    self._to_server.write(raw)
        self._end_input()

    def _from_client_line(self, line: Line) -> None:
        self._record(line.raw)
        for_server, for_proxy = self._session.route(line.messages)
        self._to_server.write(line.holding(for_server))

        def answer() -> None:
            self._to_client.write(line.holding([self._session.own_answer(message) for message in for_proxy]))

        if for_proxy:
            self._jobs.start(answer)

    def _end_input(self) -> None:
        """The server may still answer what it was asked. If it then stays, it is stopped."""
        self._to_server.close()
        deadline = time.monotonic() + _SECONDS_TO_ANSWER
        while self._session.awaits_answers() and self._to_client.is_open and time.monotonic() < deadline:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        time.sleep(_SECONDS_TO_EXIT)
        self._server.stop()

    def _carry_answers(self) -> None:
        self._silent_since = time.monotonic()
        for raw in lines_from(self._server.output, MAX_CHARACTERS):
            self._silent_since = None
            if isinstance(raw, TooLong):
                self._refuse(raw, sender=self._to_server, receiver=self._to_client)
            else:
                self._from_server(without_mark(raw))
            self._silent_since = time.monotonic()
        self._jobs.wait()
        self._to_client.close()

    def _from_server(self, raw: bytes) -> None:
        escaped = with_bad_bytes_escaped(raw)
        has_bad_bytes = escaped is not raw
        if line := parse_line(escaped):
            self._record(raw)
            if not self._session.is_repeated_answer(line.messages):
                self._deliver(line, has_bad_bytes)
            return
        # A server may log the messages that it reads, so only an answer that the client waits for counts.
        answers, noise = split_noise(escaped, lambda found: self._session.are_awaited(found.messages))
        log.pass_on(noise)
        for answer in answers:
            self._record(answer.raw)
            self._session.expect_repeat(answer.messages)
            self._deliver(answer, has_bad_bytes)

    def _deliver(self, line: Line, has_bad_bytes: bool) -> None:
        if has_bad_bytes:
            log.report("bytes that are not UTF-8 were escaped")
        requests = [self._session.take_request(message) for message in line.messages]
        own_calls = take_own_calls(requests)
        arrival = Arrival(0 if line.is_batch else len(line.raw.rstrip()), has_bad_bytes)

        def send() -> None:
            pairs = zip(line.messages, requests, strict=True)
            messages = [self._session.for_client(message, request, arrival) for message, request in pairs]
            messages += map(self._session.own_answer, own_calls)
            self._to_client.write(line.holding(messages))

        if any(request and request.may_give_tool_result for request in requests) and _may_be_slow(line):
            self._jobs.start_in_order(send)
        else:
            send()

    def _refuse(self, line: TooLong, *, sender: Output, receiver: Output) -> None:
        """Whoever would wait for ever gets a failure."""
        words = f"a message of over {MAX_CHARACTERS:,} bytes was left out"
        log.report(words)
        if line.id is None:
            return
        waiting = sender if line.is_request else receiver
        is_servers_answer = sender is self._to_server and not line.is_request
        request = self._session.take_request({"id": line.id}) if is_servers_answer else None
        answer = encoded(failure(line.id, request, f"toolresult proxy: {words}"))
        self._jobs.start(lambda: waiting.write(answer + b"\n"))

    def _record(self, raw: bytes) -> None:
        if self._recording and self._recording.is_open:
            self._recording.write(raw)
            if not self._recording.is_open:
                log.report("the recording cannot be written, and ends here")


def _may_be_slow(line: Line) -> bool:
    """Even a few bytes of media may take long to decode."""
    return len(line.raw) > _QUICK_BYTES or any(sign in line.raw for sign in _SIGNS_OF_MEDIA)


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
