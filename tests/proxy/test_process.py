"""The proxy starts, stops and exits as the server itself would."""

import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from proxied import SCRIPTED, answer, exchanged, request, running, through_proxy
from support import run, text

READY = 'print(\'{"jsonrpc":"2.0","method":"ready"}\', flush=True)'
# Both it and its child hold standard error open, which so ends only when they are gone.
STUBBORN = f"""
import signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
{READY}
if sys.argv[1] == "stays":
    time.sleep(100)
"""


def python(code, *arguments):
    return [sys.executable, "-c", code, *arguments]


def ends(stream):
    return bool(select.select([stream], [], [], 30)[0]) and stream.read() == b""


def test_answers_that_come_after_the_end_of_input_arrive_and_so_does_the_exit_code():
    said = answer(1, {"content": [text("Bye.")]})
    server = python("import sys; sys.stdin.read(); print(sys.argv[1], end=''); sys.exit(3)", said.decode().strip())
    done = exchanged([request(1, "tools/call")], server=server)
    assert (done.stdout, done.stderr, done.returncode) == (said, b"", 3)


def test_proxy_exits_with_the_server_though_its_input_is_open():
    with running(through_proxy(python("import os; os.kill(os.getpid(), 9)"))) as client:
        assert client.process.wait(30) == 128 + 9


def test_end_of_the_servers_output_is_passed_on():
    with running(through_proxy(python("import os, time; os.close(1); time.sleep(100)"))) as client:
        assert ends(client.process.stdout)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signal_is_passed_on(number):
    handler = f"signal.signal({int(number)}, lambda number, _: os._exit(40 + number))"
    code = f"import os, signal, time; {handler}; {READY}\nwhile True: time.sleep(0.01)"
    with running(through_proxy(python(code))) as client:
        client.line()
        client.process.send_signal(number)
        assert client.process.wait(30) == 40 + number


@pytest.mark.parametrize("ending", ["exits", "terminate", "kill", pytest.param("close", marks=pytest.mark.release)])
def test_no_child_is_left_behind(ending):
    server = python(STUBBORN, "exits" if ending == "exits" else "stays")
    with running(through_proxy(server), stderr=subprocess.PIPE) as client:
        client.line()
        process = client.process
        endings = {"terminate": process.terminate, "kill": process.kill, "close": process.stdin.close}
        endings.get(ending, process.wait)()
        assert ends(process.stderr)


def test_store_is_temporary_if_the_cache_folder_cannot_be_written(tmp_path):
    with running(through_proxy(SCRIPTED, TMPDIR=tmp_path, XDG_CACHE_HOME=__file__)) as client:
        client.call({"content": [text("word " * 50_000)]})
        assert len(list(tmp_path.glob("*/r_*"))) == 1
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--", "no-such-server", "--help"], 127, "cannot run no-such-server: there is no such command"),
        (["--", __file__], 126, f"cannot run {__file__}: Permission denied"),
        (["--record", f"{__file__}/log", "true"], 2, f"cannot write to {__file__}/log: Not a directory"),
    ],
)
def test_what_cannot_start_gets_one_line(arguments, code, words):
    done = run("toolresult", "proxy", *arguments, input="")
    assert (done.returncode, done.stdout, done.stderr) == (code, "", f"toolresult proxy: {words}\n")


@pytest.mark.parametrize(("limit", "words"), [("token=1", "use one of"), ("tokens", "as in"), ("tokens=-1", "as in")])
def test_wrong_limit_is_refused(limit, words):
    done = run("toolresult", "proxy", "--limit", limit, "--", "true")
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.release
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_stays_flat():
    def kilobytes_after(calls):
        for number in calls:
            client.send(request(number, "tools/call", answer(number, {"content": f"{number} " * 200})))
            client.line()
        return int(Path(f"/proc/{client.process.pid}/status").read_text().split("VmRSS:")[1].split()[0])

    with running(through_proxy(SCRIPTED), stderr=subprocess.DEVNULL) as client:
        early = kilobytes_after(range(1000))
        assert kilobytes_after(range(1000, 10_000)) < early + 1000
