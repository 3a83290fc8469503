"""The `toolresult` command."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import toolresult_types

from .._apis import APIS
from .._lint.classes import NAMED
from .._mcp.revisions import REVISIONS
from .proxy import proxy

# Each command imports what it needs, since a client waits for the proxy to start.
if TYPE_CHECKING:
    from toolresult_files.report import Report

    from .._generator import Dataset, DatasetOptions

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_version = click.version_option(package_name="toolresult")
_paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")


@click.group()
@_version
def main() -> None:
    """Check and repair tool results, in files or on their way from an MCP server."""


main.add_command(proxy)


class _ClassName(click.Choice[str]):
    """One of our classes, unless -s brings classes of its own."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if ctx is not None and isinstance(ctx.params.get("schema"), Path):
            return str(value)
        return super().convert(value, param, ctx)


_DATASET_OPTIONS = [
    click.option("--importmap", type=_FILE, help="With -s: a file that gives the path of each import, as in LinkML."),
    click.option("--complete", is_flag=True, help="With -s: the paths are the whole dataset, so check its references."),
    click.option("--recommended", is_flag=True, help="With -s: warn where a recommended slot has no value."),
    click.option("--encoding", metavar="NAME", help="With -s: that of text that is not UTF-8 or UTF-16."),
    click.option("--list-delimiter", metavar="TEXT", help="With -s: what separates the items in a cell."),
]


def _dataset_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_DATASET_OPTIONS):
        command = option(command)
    return command


@main.command()
@_paths
@click.option("-s", "--schema", type=_FILE, is_eager=True, help="Check against this LinkML schema in place of ours.")
@click.option(
    "-C",
    "--target-class",
    type=_ClassName(list(NAMED)),
    metavar="CLASS",
    help="The class of every record. Without it, results are looked for at any depth, or -s goes by a table's name.",
)
@_dataset_options
@click.option("--protocol", type=click.Choice(REVISIONS), help="Also demand what this revision of MCP demands.")
@click.option("--api", type=click.Choice(list(APIS)), help="Check this model API's messages in place of MCP's.")
@click.option("--model", help="With --api: the model's name, in place of the one that a request names.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format", "format_", type=click.Choice(["text", "json"]), default="text", help="json gives one finding a line."
)
@_version
def validate(
    paths: tuple[str, ...],
    schema: Path | None,
    target_class: str | None,
    protocol: str | None,
    api: str | None,
    model: str | None,
    strict: bool,
    format_: str,
    **of_dataset: Any,
) -> None:
    """Check the tool results in JSON, JSON Lines, YAML, logs or events.

    With -s, check the records of those files, and of tables and workbooks, against any LinkML schema.

    A PATH is a file, a folder, or - for standard input. Exits 0 if all is valid, 1 if not, and 2 for a wrong call, a
    schema that cannot be used or a path that cannot be read.
    """
    from toolresult_files.inputs import go_through
    from toolresult_files.report import Report

    if schema and (protocol or api):
        raise click.UsageError("--protocol and --api are about tool results, so they do not go with -s")
    for name, value in of_dataset.items():
        if value and not schema:
            raise click.UsageError(f"--{name.replace('_', '-')} is about a schema of your own, so it needs -s")
    if model and not api:
        raise click.UsageError("--model names a model of an API, so it needs --api")
    report = Report(as_json=format_ == "json")
    if schema:
        from .._generator import DatasetOptions

        dataset = _checked_dataset(paths, schema, DatasetOptions(target_class, **of_dataset), report)
        raise SystemExit(report.finish(strict=strict, remark=_remark_on(dataset)))
    from .._lint.checking import ToolResults

    tool_results = ToolResults(target_class, protocol, api, model)
    if tool_results.conflict():
        raise click.UsageError("-C and --protocol are about MCP, so they do not go with --api")
    go_through(paths, report, tool_results.check_file)
    raise SystemExit(report.finish(strict=strict))


@main.command()
@_paths
@click.option("-s", "--schema", type=_FILE, required=True, help="The LinkML schema that tells how to read the files.")
@click.option(
    "-C", "--target-class", metavar="CLASS", help="The class of every record. They are then printed as a list."
)
@_dataset_options
@_version
def convert(paths: tuple[str, ...], schema: Path, target_class: str | None, **of_dataset: Any) -> None:
    """Print the records of tables, workbooks, JSON and YAML as JSON that linkml-validate accepts.

    Without -C, that is the schema's tree root, with each table under its slot. Findings go to standard error. With any
    error nothing else is printed, and the exit code is that of validate.
    """
    from toolresult_files.findings import Place
    from toolresult_files.report import Report

    from .._generator import CannotJoin, DatasetOptions

    report = Report(findings_to_stderr=True)
    dataset = _checked_dataset(paths, schema, DatasetOptions(target_class, keeps_records=True, **of_dataset), report)
    if not report.counts["error"] and not report.counts["unreadable"]:
        try:
            # In ASCII, since linkml-validate reads JSON in the encoding of the locale.
            report.write(json.dumps(dataset.as_json(), indent=2))
        except CannotJoin as error:
            report.add(Place(None).error("schema", str(error)))
    raise SystemExit(report.finish(remark=_remark_on(dataset)))


def _checked_dataset(paths: tuple[str, ...], schema: Path, options: "DatasetOptions", report: "Report") -> "Dataset":
    from toolresult_files.inputs import go_through
    from toolresult_files.reading import check_reading_options

    from .._generator import UnusableSchema, dataset_for

    def announce() -> None:
        report.progress.begin(f"generating the classes of {schema}", is_long=True)

    try:
        check_reading_options(options.encoding, options.list_delimiter)
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    try:
        dataset = dataset_for(schema, options, announce)
        go_through(paths, report, dataset.check_file, dataset.why_passed_over)
    except BrokenPipeError:
        raise  # Our reader has gone, which click handles.
    except (UnusableSchema, ImportError, OSError) as error:
        report.progress.end()
        report.note(str(error) if isinstance(error, UnusableSchema) else f"error: {error}")
        raise SystemExit(2) from None
    for finding in dataset.finish():
        report.add(finding)
    return dataset


def _remark_on(dataset: "Dataset") -> str | None:
    if not dataset.unchecked_classes:
        return None
    classes = ", ".join(dataset.unchecked_classes)
    return f"references to {classes} were not checked, since the dataset has no such object"


@main.command()
@_paths
@_version
def repair(paths: tuple[str, ...]) -> None:
    """Print every MCP tool result in the files as one valid line of JSON. The files are not changed.

    Each change is reported on standard error. Exits 0 if every result came out valid, 1 if not, and 2 for a wrong call
    or a path that cannot be read.
    """
    from toolresult_files.findings import Finding, Tally
    from toolresult_files.inputs import go_through
    from toolresult_files.reading import read_values
    from toolresult_files.report import Report

    from .._lint.checking import RESULT_KEYS
    from .._lint.classes import Entry
    from .._lint.entries import find_entries
    from .._lint.repairing import repaired_with_findings

    report = Report(findings_to_stderr=True)

    def repair_all(stream: io.BufferedReader, file: str, is_in_folder: bool) -> Iterator[Finding | Tally]:
        for item in find_entries(read_values(stream, file, RESULT_KEYS), file, None, to_repair=True):
            if not isinstance(item, Entry):
                yield item
                continue
            yield Tally.CHECKED
            try:
                result, changes = repaired_with_findings(item.data, item.place)
                report.write(result.to_json().encode())
            except toolresult_types.ValidationError as error:
                changes = [item.place.at(error.path).error("schema", error.message)]
            yield from changes

    go_through(paths, report, repair_all)
    raise SystemExit(report.finish())


@main.command()
@click.option("--json-schema", is_flag=True, help="The JSON Schema in place of the LinkML schema.")
@_version
def schema(json_schema: bool) -> None:
    """Print the path of the installed schema, for linkml-validate -s."""
    name = "toolresult.schema.json" if json_schema else "toolresult.yaml"
    click.echo(Path(toolresult_types.__file__).with_name(name))
