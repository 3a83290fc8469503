"""The `toolresult` command."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import toolresult_types
from toolresult_types._support import printable

from .._apis import APIS
from .._lint.classes import NAMED
from .._mcp.revisions import REVISIONS
from .proxy import proxy

# Each command imports what it needs, since a client waits for the proxy to start.
if TYPE_CHECKING:
    from toolresult_files.report import Report

    from .._generator import OwnClass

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


@main.command()
@_paths
@click.option("-s", "--schema", type=_FILE, is_eager=True, help="Check against this LinkML schema in place of ours.")
@click.option(
    "-C",
    "--target-class",
    type=_ClassName(list(NAMED)),
    metavar="CLASS",
    help="The class of every record. Without it, results are looked for at any depth, or -s uses its tree root.",
)
@click.option("--importmap", type=_FILE, help="With -s: a file that gives the path of each import, as in LinkML.")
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
    importmap: Path | None,
    protocol: str | None,
    api: str | None,
    model: str | None,
    strict: bool,
    format_: str,
) -> None:
    """Check the tool results in JSON, JSON Lines, YAML, logs or events.

    With -s, check the records of those files, and of CSV and TSV, against any LinkML schema.

    A PATH is a file, a folder, or - for standard input. Exits 0 if all is valid, 1 if not, and 2 for a wrong call, a
    schema that cannot be used or a path that cannot be read.
    """
    from toolresult_files.inputs import go_through
    from toolresult_files.report import Report

    if schema and (protocol or api):
        raise click.UsageError("--protocol and --api are about tool results, so they do not go with -s")
    if importmap and not schema:
        raise click.UsageError("--importmap is about the imports of a schema, so it needs -s")
    if model and not api:
        raise click.UsageError("--model names a model of an API, so it needs --api")
    report = Report(as_json=format_ == "json")
    if schema:
        own = _own_class(schema, target_class, importmap, report)
        go_through(paths, report, own.check, own.keys)
    else:
        from .._lint.checking import ToolResults

        tool_results = ToolResults(target_class, protocol, api, model)
        if tool_results.conflict():
            raise click.UsageError("-C and --protocol are about MCP, so they do not go with --api")
        go_through(paths, report, tool_results.check, tool_results.keys)
    raise SystemExit(report.finish(strict=strict))


def _own_class(schema: Path, class_name: str | None, importmap: Path | None, report: "Report") -> "OwnClass":
    from .._generator import UnusableSchema, own_class

    def announce() -> None:
        report.progress.begin(f"generating the classes of {schema}", is_long=True)

    try:
        found = own_class(schema, class_name, importmap, announce)
    except (UnusableSchema, ImportError, OSError) as error:
        report.progress.end()
        report.note(str(error) if isinstance(error, UnusableSchema) else f"error: {error}")
        raise SystemExit(2) from None
    if found.warning_count:
        name = printable(str(schema), 1000)
        report.note(
            f"{name}: note: the schema has warnings, so some of it may not be checked; toolresult-gen lists them"
        )
    return found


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
    from toolresult_files.records import Value
    from toolresult_files.report import Report

    from .._lint.checking import RESULT_KEYS
    from .._lint.classes import Entry
    from .._lint.entries import find_entries
    from .._lint.repairing import repaired_with_findings

    report = Report(findings_to_stderr=True)

    def repair_all(values: Iterable[Value | Finding], file: str) -> Iterator[Finding | Tally]:
        for item in find_entries(values, file, None, to_repair=True):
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

    go_through(paths, report, repair_all, RESULT_KEYS)
    raise SystemExit(report.finish())


@main.command()
@click.option("--json-schema", is_flag=True, help="The JSON Schema in place of the LinkML schema.")
@_version
def schema(json_schema: bool) -> None:
    """Print the path of the installed schema, for linkml-validate -s."""
    name = "toolresult.schema.json" if json_schema else "toolresult.yaml"
    click.echo(Path(toolresult_types.__file__).with_name(name))
