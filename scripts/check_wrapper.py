"""Send the valid examples through the wrapper, and name what fails: check_wrapper.py FOLDER

The wrapper is hand-written and uses the generated classes by name. So a schema edit can break it, though every example
still fits the schema. An example's class is the start of its file's name, as in ImageContent-chart.json.
"""

import importlib
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

APIS = ("anthropic", "openai_chat", "openai_responses", "gemini", "bedrock", "ollama")


class Failure(NamedTuple):
    step: str
    cause: str


def main(folder: Path) -> int:
    # An edit can break the import too, so the functions below import the wrapper only after this.
    try:
        toolresult = importlib.import_module("toolresult")
    except Exception as error:
        print(f"error: the wrapper cannot be imported: {_cause(error)}", file=sys.stderr)
        return 1
    # No API takes every block, and a note in a block's place is no failure.
    warnings.simplefilter("ignore", toolresult.DeliveryWarning)
    failed = 0
    for example in sorted(folder.iterdir()):
        if example.name.startswith("."):
            continue
        # The first is enough: the later steps most often fail for the same cause.
        failure = next(_failures(example), None)
        if failure is not None:
            print(f"{example}: error: {failure.step} raised {failure.cause}", file=sys.stderr)
            failed += 1
    if failed:
        advice = "undo the schema edit, or change src/toolresult to match it"
        print(f"{failed} of the examples failed in the wrapper; {advice}", file=sys.stderr)
        return 1
    return 0


def _failures(example: Path) -> Iterator[Failure]:
    try:
        readers = _readers(example)
    except Exception as error:
        yield Failure("reading the file", _cause(error))
        return
    for name, read in readers:
        try:
            result = read()
        except Exception as error:
            yield Failure(name, _cause(error))
            continue
        for step, write in _writers(result):
            try:
                write()
            except Exception as error:
                yield Failure(step, _cause(error))


def _readers(example: Path) -> list[tuple[str, Callable[[], Any]]]:
    """A call for each result that the example holds. A lone block is given a result of its own."""
    import toolresult_types
    from toolresult import ToolResult

    class_name = example.stem.partition("-")[0]
    cls = getattr(toolresult_types, class_name, None)
    if not hasattr(cls, "from_dict"):
        raise ValueError("start the file's name with its class, as in ImageContent-chart.json")
    data = _data_of(example, cls)
    if class_name == "ToolResultRecord":
        return [("ToolResult.from_dict", partial(ToolResult.from_dict, data))]
    results = []
    if class_name in ("CallToolResult", "ToolResultContent"):
        results = [data]
    elif cls in get_args(toolresult_types.ContentBlock):
        results = [{"content": [data]}]
    elif class_name == "SamplingMessage" and isinstance(data["content"], list):
        results = [block for block in data["content"] if block["type"] == "tool_result"]
    return [("ToolResult.from_mcp", partial(ToolResult.from_mcp, result)) for result in results]


def _data_of(example: Path, cls: Any) -> Any:
    read = cls.from_json if example.suffix == ".json" else cls.from_yaml
    return read(example.read_bytes()).to_dict()


def _writers(result: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    """Not `to_mcp_sdk`: the SDK has its own classes, which rightly refuse a block type that only we have."""
    from toolresult import ToolResult, to_messages
    from toolresult_types import ProtocolRevision

    yield "to_json and from_json", lambda: ToolResult.from_json(result.to_json())
    yield "to_tool_result_content", lambda: result.to_tool_result_content("call_1").to_json()
    yield "to_call_tool_result", lambda: result.to_call_tool_result().to_json()
    for revision in get_args(ProtocolRevision):
        yield f"to_call_tool_result({revision!r})", partial(result.to_call_tool_result, revision)
    for api in APIS:
        yield f"to_messages({api!r})", partial(to_messages, api, [("call_1", "tool", result)])


def _cause(error: Exception) -> str:
    """The error, with the last line of the wrapper that led to it."""
    cause = f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        _, is_in_wrapper, file = Path(frame.filename).as_posix().rpartition("/src/toolresult/")
        if is_in_wrapper:
            return f"{cause} (src/toolresult/{file}:{frame.lineno})"
    return cause


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
