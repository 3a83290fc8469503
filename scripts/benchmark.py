"""Measure toolresult beside the libraries that it competes with."""

import functools
import os
import platform
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks import chart, classes, commands, delivery, generator, own_schema, proxy, scaling, tables, tokens
from toolresult import DeliveryWarning

_ROOT = Path(__file__).parents[1]
_SCHEMA = _ROOT / "schema" / "toolresult.yaml"
_PAGE = _ROOT / "docs" / "performance.md"
_SMALL_FILE = _ROOT / "examples" / "valid" / "ToolResultContent-all-blocks.json"
_measurements = functools.cache(lambda: classes.measure(_SCHEMA))


def _machine() -> str:
    machine = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    versions = ", ".join(f"{name} {version(name)}" for name in ("mcp-types", "pydantic", "msgspec", "jiter", "linkml"))
    return f"Measured on {machine}, Python {platform.python_version()}, {versions}."


_SECTIONS: dict[str, Callable[[], str]] = {
    "machine": _machine,
    "classes": lambda: classes.report(_measurements()),
    "commands": lambda: commands.report(_SCHEMA, _SMALL_FILE),
    "own-schema": own_schema.report,
    "tables": tables.report,
    "delivery": delivery.report,
    "tokens": tokens.report,
    "proxy": proxy.report,
    "generator": generator.report,
    "scaling": scaling.report,
}


@click.command()
@click.option("--write", is_flag=True, help="Put the figures and the chart into the manual.")
@click.argument("names", nargs=-1, type=click.Choice(list(_SECTIONS)), metavar="[SECTION]...")
def main(write: bool, names: tuple[str, ...]) -> None:
    """Print the figures as Markdown: all of them, or those of the named sections."""
    warnings.simplefilter("error", DeliveryWarning)  # A note in place of a picture would be quick, and wrong.
    for name in names or _SECTIONS:
        text = _SECTIONS[name]()
        click.echo(f"{text}\n")
        if write:
            start = f"<!-- {name} -->"
            before, rest = _PAGE.read_text(encoding="utf-8").split(start)
            after = rest[rest.index("<!-- end -->") :]
            _PAGE.write_text(f"{before}{start}\n\n{text}\n\n{after}", encoding="utf-8")
        if write and name == "classes":
            _PAGE.with_suffix(".svg").write_text(chart.chart(_measurements()), encoding="utf-8")


if __name__ == "__main__":
    main()
