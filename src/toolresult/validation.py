"""What `toolresult validate` and `toolresult repair` do, for Python callers."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolresult_files.findings import Finding, Place, Tally
from toolresult_files.inputs import inputs_in
from toolresult_files.reading import check_reading_options
from toolresult_files.records import Value
from toolresult_types import CallToolResult

from ._apis import ApiName, api_for
from ._convert.class_names import MCP_RESULTS, UNFINISHED, is_one_of
from ._convert.mcp_objects import wire_form
from ._lint import classes
from ._lint.checking import ToolResults
from ._lint.repairing import repaired_with_findings
from ._mcp.revisions import check_revision
from ._requirements import require_known

if TYPE_CHECKING:
    from ._generator import Dataset

__all__ = ["Finding", "repair", "validate", "validate_file", "validate_files"]


def validate(
    value: Any,
    *,
    class_name: str | None = None,
    protocol: str | None = None,
    api: ApiName | str | None = None,
    schema: str | os.PathLike[str] | None = None,
    model: str | None = None,
) -> list[Finding]:
    """Check the tool results in parsed JSON, or in an object that has `to_dict`.

    Without `class_name`, results are looked for at any depth. `protocol` adds what that revision of MCP demands. With
    `api`, the messages of that model API are checked in place of MCP's, for `model` or else the one that a
    request names.

    `schema` is the path of any LinkML schema. The value, or each item of a list, is then checked as its tree root or
    as `class_name`. That raises ImportError without the codegen extra, and ValueError if the schema cannot be used.
    """
    checker = _checker(class_name, protocol, api, schema, model)
    return _findings(checker.check_values([Value(_data(value))], None), checker)


def validate_file(
    path: str | os.PathLike[str],
    *,
    class_name: str | None = None,
    protocol: str | None = None,
    api: ApiName | str | None = None,
    schema: str | os.PathLike[str] | None = None,
    model: str | None = None,
) -> list[Finding]:
    """Check a file as `validate` checks a value. Raises OSError if it cannot be opened."""
    file, checker = os.fspath(path), _checker(class_name, protocol, api, schema, model)
    with open(file, "rb") as stream:
        return _findings(checker.check_file(stream, file), checker)


def validate_files(
    paths: Iterable[str | os.PathLike[str]],
    *,
    schema: str | os.PathLike[str],
    class_name: str | None = None,
    complete: bool = False,
    recommended: bool = False,
    encoding: str | None = None,
    list_delimiter: str | None = None,
) -> list[Finding]:
    """Check files and folders against a LinkML schema, as `toolresult validate -s` does with the same options.

    With `complete`, they are the whole dataset, so a reference that leads nowhere is an error. Raises OSError if one
    cannot be opened, ImportError without the codegen extra, and ValueError if the schema cannot be used.
    """
    from ._generator import DatasetOptions, dataset_for

    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    check_reading_options(encoding, list_delimiter)
    options = DatasetOptions(class_name, None, complete, recommended, encoding, list_delimiter)
    dataset = dataset_for(Path(schema), options)
    return _findings(_outcomes_of(dataset, [os.fspath(path) for path in paths]), dataset)


def _outcomes_of(dataset: "Dataset", paths: Iterable[str]) -> Iterator[Finding | Tally]:
    def fail(error: OSError) -> None:
        raise error

    for item in inputs_in(paths, fail, dataset.why_passed_over):
        if isinstance(item, Finding):
            yield item
        else:
            with open(item.path, "rb") as stream:
                yield from dataset.check_file(stream, item.path, item.is_in_folder)


def repair(value: Any) -> tuple[CallToolResult, list[Finding]]:
    """A valid result for a sloppy one, and a finding for each change. The value itself is not changed.

    `value` is an MCP tool result or the JSON-RPC answer that holds it. Anything else raises ValidationError. A block
    that cannot be mended becomes a note, which keeps the original in its `_meta`.
    """
    return repaired_with_findings(_data(value), Place(None))


def _data(value: Any) -> Any:
    return wire_form(value) if is_one_of(value, MCP_RESULTS + UNFINISHED) or hasattr(value, "to_dict") else value


def _checker(
    class_name: str | None,
    protocol: str | None,
    api: ApiName | str | None,
    schema: str | os.PathLike[str] | None,
    model: str | None,
) -> "ToolResults | Dataset":
    if model is not None and api is None:
        raise ValueError("model names a model of an API, so it needs api")
    if schema is not None:
        if (protocol, api) != (None, None):
            raise ValueError("protocol and api are about tool results, so they do not go with schema")
        from ._generator import DatasetOptions, dataset_for

        return dataset_for(Path(schema), DatasetOptions(class_name))
    check_revision(protocol)
    if class_name is not None:
        require_known("class", class_name, classes.NAMED)
    if api is not None:
        api_for(api, model)
    if (checker := ToolResults(class_name, protocol, api, model)).conflict():
        raise ValueError("class_name and protocol are about MCP, so they do not go with api")
    return checker


def _findings(items: Iterable[Finding | Tally], checker: "ToolResults | Dataset") -> list[Finding]:
    findings = [item for item in items if isinstance(item, Finding)]
    if not isinstance(checker, ToolResults):
        findings += checker.finish()
    return findings
