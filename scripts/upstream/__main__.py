"""python -m upstream SCHEMA MCP_FILE, which is what `make upstream` runs."""

import json
from pathlib import Path

import click

from toolresult_codegen._load import load
from toolresult_codegen._problems import SchemaError
from toolresult_types._support import printable

from .chosen import without_chosen
from .comparison import NotMcp, lacks_of

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Unusable(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("schema", type=_FILE)
@click.argument("mcp", type=_FILE)
def main(schema: Path, mcp: Path) -> None:
    """List what the JSON Schema MCP has for our classes and SCHEMA lacks. Exits 1 if there is anything."""
    try:
        model = load(schema)
    except SchemaError as error:
        raise _Unusable("\n".join(error.args)) from None
    try:
        lacks = without_chosen(lacks_of(model, json.loads(mcp.read_bytes())))
    except (NotMcp, ValueError) as error:
        raise _Unusable(f"{mcp} is not one of MCP's JSON Schemas: {error}") from None
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _Unusable(f"{mcp} has a definition that is malformed or missing: {error}") from None
    for lack in lacks:
        click.echo(printable(lack, 500))
    click.echo(f"{mcp} has {len(lacks) or 'nothing'} that we lack, beyond the differences that we chose", err=True)
    raise SystemExit(1 if lacks else 0)


if __name__ == "__main__":
    main()
