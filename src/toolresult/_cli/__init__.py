"""The `toolresult` command."""

import functools
import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import cast

import click

import toolresult_types

from .._checks.checking import Options, check
from .._checks.classes import NAMED
from .._checks.entries import find_entries
from .._checks.finding import Entry, Finding, Place, Tally
from .._checks.reading import Value, read_values
from .._checks.reading.files import files_in
from .._checks.reading.formats import SUFFIXES
from .._mcp.revisions import REVISIONS
from .._models import APIS
from .report import Report

_STDIN = "-"
_version = click.version_option(package_name="toolresult")
_paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")


@click.group()
@_version
def main() -> None:
    """Check and repair tool results, and find the schema that defines them."""


@main.command()
@_paths
@click.option(
    "-C",
    "--target-class",
    type=click.Choice(list(NAMED)),
    metavar="CLASS",
    help="The class of every record. Without it, results are looked for at any depth.",
)
@click.option("--protocol", type=click.Choice(REVISIONS), help="Also demand what this revision of MCP demands.")
@click.option("--api", type=click.Choice(list(APIS)), help="Check this model API's messages in place of MCP's.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format", "format_", type=click.Choice(["text", "json"]), default="text", help="json gives one finding a line."
)
@_version
def validate(
    paths: tuple[str, ...], target_class: str | None, protocol: str | None, api: str | None, strict: bool, format_: str
) -> None:
    """Check the tool results in JSON, JSON Lines, YAML, logs or events.

    A PATH is a file, a folder, or - for standard input. Exits 0 if all is valid, 1 if not, and 2 for a wrong call or a
    path that cannot be read.
    """
    options = Options(target_class, protocol, api)
    if options.conflict():
        raise click.UsageError("-C and --protocol are about MCP, so they do not go with --api")
    report = Report(as_json=format_ == "json")
    _go_through(paths, report, functools.partial(check, options=options))
    raise SystemExit(report.finish(strict=strict))


@main.command()
@_paths
@_version
def repair(paths: tuple[str, ...]) -> None:
    """Print every MCP tool result in the files as one valid line of JSON. The files are not changed.

    Each change is reported on standard error. Exits 0 if every result came out valid, 1 if not, and 2 for a wrong call
    or a path that cannot be read.
    """
    from .._checks.repair import repaired

    report = Report(findings_to_stderr=True)

    def repair_all(values: Iterable[Value | Finding], file: str) -> Iterator[Finding | Tally]:
        for item in find_entries(values, file, None, to_repair=True):
            if not isinstance(item, Entry):
                yield item
                continue
            yield Tally.CHECKED
            try:
                result, changes = repaired(item.data, item.place)
                report.write(result.to_json().encode())
            except toolresult_types.ValidationError as error:
                changes = [item.place.at(error.path).error("schema", error.message)]
            yield from changes

    _go_through(paths, report, repair_all)
    raise SystemExit(report.finish())


def _go_through(
    paths: Iterable[str], report: Report, job: Callable[[Iterable[Value | Finding], str], Iterable[Finding | Tally]]
) -> None:
    for path in paths:
        files = [path] if path == _STDIN else files_in(path, lambda error: report.unreadable(error, ""))
        if not files:
            report.add(Place(path).error("nothing-to-check", f"found no file that ends in {', '.join(SUFFIXES)}"))
        for file in files:
            name = "<stdin>" if file == _STDIN else file
            try:
                with click.open_file(file, "rb") as stream:
                    report.counts["file"] += 1
                    for item in job(read_values(cast(io.BufferedReader, stream), name), name):
                        report.add(item)
            except BrokenPipeError:
                raise  # Our reader has gone, which click handles.
            except OSError as error:
                report.unreadable(error, file)


@main.command()
@click.option("--json-schema", is_flag=True, help="The JSON Schema in place of the LinkML schema.")
@_version
def schema(json_schema: bool) -> None:
    """Print the path of the installed schema, for linkml-validate -s."""
    name = "toolresult.schema.json" if json_schema else "toolresult.yaml"
    click.echo(Path(toolresult_types.__file__).with_name(name))
