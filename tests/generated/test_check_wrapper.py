"""The script by which `make` notices a schema edit that breaks the wrapper."""

import shutil

import pytest

import check_wrapper
import toolresult
from support import ALL_BLOCKS, ROOT, run
from toolresult._apis import APIS

SCRIPT = ROOT / "scripts" / "check_wrapper.py"


def test_valid_examples_pass_in_silence():
    done = run("python", SCRIPT, ROOT / "examples" / "valid")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("broken", APIS)
def test_failure_for_any_api_names_the_example_and_the_call(broken, tmp_path, monkeypatch, capsys):
    def to_messages(api, results):
        if api == broken:
            raise KeyError("data")

    monkeypatch.setattr(toolresult, "to_messages", to_messages)
    example = shutil.copy(ALL_BLOCKS, tmp_path)
    assert check_wrapper.main(tmp_path) == 1
    assert f"{example}: error: to_messages('{broken}') raised KeyError: 'data'\n" in capsys.readouterr().err


def test_example_that_names_no_class_is_not_passed_over(tmp_path, capsys):
    (tmp_path / "mine.json").write_text("{}")
    assert check_wrapper.main(tmp_path) == 1
    assert "start the file's name with its class" in capsys.readouterr().err


def test_wrapper_that_cannot_be_imported_gives_no_traceback(tmp_path):
    (tmp_path / "toolresult_types.py").write_text("")
    done = run("python", SCRIPT, tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1
    assert done.stderr.startswith("error: the wrapper cannot be imported: ImportError")
    assert "Traceback" not in done.stderr
