"""Measure toolresult beside the libraries that it competes with."""

import os
import platform
import warnings
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks import chart, classes, commands, delivery, generator, own_schema, scaling, tokens
from toolresult import DeliveryWarning

_ROOT = Path(__file__).parents[1]
_SCHEMA = _ROOT / "schema" / "toolresult.yaml"
_PAGE = _ROOT / "docs" / "performance.md"


@click.command()
@click.option("--write", is_flag=True, help="Put the figures and the chart into the manual.")
def main(write: bool) -> None:
    """Print the figures as Markdown."""
    warnings.simplefilter("error", DeliveryWarning)  # A note in place of a picture would be quick, and wrong.
    measurements = classes.measure(_SCHEMA)
    versions = ", ".join(f"{name} {version(name)}" for name in ("mcp-types", "pydantic", "msgspec", "jiter", "linkml"))
    machine = (
        f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores, Python {platform.python_version()}"
    )
    sections = {
        "machine": f"Measured on {machine}, {versions}.",
        "classes": classes.report(measurements),
        "commands": commands.report(_SCHEMA, _ROOT / "examples" / "valid" / "ToolResultContent-all-blocks.json"),
        "own-schema": own_schema.report(),
        "delivery": delivery.report(),
        "tokens": tokens.report(),
        "generator": generator.report(),
        "scaling": scaling.report(),
    }
    click.echo("\n\n".join(sections.values()))
    if write:
        page = _PAGE.read_text(encoding="utf-8")
        for name, text in sections.items():
            before, rest = page.split(start := f"<!-- {name} -->")
            page = f"{before}{start}\n\n{text}\n\n{rest[rest.index('<!-- end -->') :]}"
        _PAGE.write_text(page, encoding="utf-8")
        _PAGE.with_suffix(".svg").write_text(chart.chart(measurements), encoding="utf-8")


if __name__ == "__main__":
    main()
