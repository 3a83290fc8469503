"""The `toolresult` command."""

import io
from pathlib import Path
from typing import cast

import click

import toolresult_types

from .._checks.classes import NAMED
from .._checks.entries import find_entries
from .._checks.files import files_in
from .._checks.finding import Finding, Place
from .._checks.judge import judge
from .._checks.reading import SUFFIXES, read_values
from .._mcp.revisions import REVISIONS
from .report import Report

_STDIN = "-"
_version = click.version_option(package_name="toolresult")


@click.group()
@_version
def main() -> None:
    """Check tool results, and find the schema that defines them."""


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "-C",
    "--target-class",
    type=click.Choice(list(NAMED)),
    metavar="CLASS",
    help="The class of every record. Without it, each record's keys tell.",
)
@click.option("--protocol", type=click.Choice(REVISIONS), help="Also demand what this revision of MCP demands.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format", "format_", type=click.Choice(["text", "json"]), default="text", help="json gives one finding a line."
)
@_version
def validate(
    paths: tuple[str, ...], target_class: str | None, protocol: str | None, strict: bool, format_: str
) -> None:
    """Check JSON, JSON Lines, YAML or captured JSON-RPC traffic. A PATH is a file, a folder, or - for standard input.

    Exits 0 if all is valid, 1 if not, and 2 for a wrong call or a path that cannot be read.
    """
    report = Report(as_json=format_ == "json")
    for path in paths:
        files = [path] if path == _STDIN else files_in(path, lambda error: report.unreadable(error, ""))
        if not files:
            report.add(Place(path).error("nothing-to-check", f"found no file that ends in {', '.join(SUFFIXES)}"))
        for file in files:
            try:
                _check_file(file, target_class, protocol, report)
            except BrokenPipeError:
                raise  # Our reader has gone, which click handles.
            except OSError as error:
                report.unreadable(error, file)
    report.finish()
    failed = report.counts["error"] or (strict and report.counts["warning"])
    raise SystemExit(2 if report.counts["unreadable"] else 1 if failed else 0)


def _check_file(file: str, target_class: str | None, protocol: str | None, report: Report) -> None:
    name = "<stdin>" if file == _STDIN else file
    with click.open_file(file, "rb") as opened:
        report.counts["file"] += 1
        stream = cast(io.BufferedReader, opened)
        for item in find_entries(read_values(stream, name), name, target_class):
            if isinstance(item, Finding):
                report.add(item)
                continue
            report.count_record()
            for finding in judge(item, protocol):
                report.add(finding)


@main.command()
@click.option("--json-schema", is_flag=True, help="The JSON Schema in place of the LinkML schema.")
@_version
def schema(json_schema: bool) -> None:
    """Print the path of the installed schema, for linkml-validate -s."""
    name = "toolresult.schema.json" if json_schema else "toolresult.yaml"
    click.echo(Path(toolresult_types.__file__).with_name(name))
