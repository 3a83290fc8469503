"""The commands. They import LinkML late, so that `--help` is quick and works without the codegen extra."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ._installation import require_extra
from ._output import OutputError, stale_files, users_own_files, write_files
from ._problems import TOO_MANY_STEPS, SchemaError, warning_lines

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_importmap = click.option(
    "--importmap", "-im", type=_FILE, help="A JSON or YAML file that gives the path of each import, as in LinkML."
)
_renames = click.option(
    "--rename",
    "renames",
    multiple=True,
    metavar="CLASS.OLD=NEW",
    help="A slot's rename that the schemas do not mark. It may be repeated.",
)


def _say(line: str, *, err: bool = False) -> None:
    """Names come from the user's schema, and must not drive the terminal."""
    click.echo("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), err=err)


@contextlib.contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        require_extra("this command")
        yield
        return
    except SchemaError as error:
        lines = list(error.args)
    except (OutputError, OSError, ImportError) as error:
        lines = [f"error: {error}"]
    except RecursionError:
        lines = [TOO_MANY_STEPS]
    for line in lines:
        _say(line, err=True)
    raise SystemExit(2)


@click.command()
@click.argument("schema", type=_FILE)
@click.option(
    "-d", "--directory", required=True, type=click.Path(file_okay=False, path_type=Path), help="The output folder."
)
@click.option(
    "--templates",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A changed copy of the templates folder.",
)
@_importmap
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the output folder is stale.")
@click.option("--strict", is_flag=True, help="Fail on a warning, such as a constraint that is not enforced.")
@click.version_option(package_name="toolresult")
def gen(
    schema: Path, directory: Path, templates: Path | None, importmap: Path | None, check: bool, strict: bool
) -> None:
    """Generate dataclasses, JSON Schema, TypeScript, reference pages and a merged schema from a LinkML SCHEMA.

    Exits 2, with the old output whole, if the schema cannot be used.
    """
    with _clear_errors():
        from ._emit import emit
        from ._load import load

        model = load(schema, importmap)
        faults = [problem for problem in model.warnings if not problem.is_hint]
        if strict and faults:
            raise SchemaError(*warning_lines(faults, "error"))
        for line in warning_lines(model.warnings):
            _say(line, err=True)
        files = emit(model, templates)
        if not check:
            write_files(files, directory)
            kept = users_own_files(directory)
            for name in kept:
                _say(f"kept your own {directory / name}", err=True)
            _say(f"{len(files) - len(kept)} files in {directory}", err=True)
        elif stale := stale_files(files, directory):
            for name in stale:
                _say(f"stale: {directory / name}")
            raise SystemExit(1)


@click.command()
@click.argument("old", type=_FILE)
@click.argument("new", type=_FILE)
@click.option(
    "--format", "format_", type=click.Choice(["text", "json"]), default="text", help="json gives one change a line."
)
@_renames
@_importmap
@click.version_option(package_name="toolresult")
def diff(old: Path, new: Path, format_: str, renames: tuple[str, ...], importmap: Path | None) -> None:
    """List what changed from the OLD schema to the NEW one, and whom each change hurts.

    Exits 1 if a change breaks Python callers or stored data, and 2 if a schema cannot be used.
    """
    with _clear_errors():
        from ._diff import compare
        from ._load import load

        changes = compare(load(old, importmap), load(new, importmap), renames)
    for change in changes:
        _say(json.dumps(change.to_dict()) if format_ == "json" else str(change))
    breaking = sum(change.breaking for change in changes)
    _say(f"{len(changes)} change{'' if len(changes) == 1 else 's'}, {breaking} breaking", err=True)
    raise SystemExit(1 if breaking else 0)


@click.command()
@click.argument("old", type=_FILE)
@click.argument("new", type=_FILE)
@click.argument("paths", nargs=-1, metavar="PATH...", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-d", "--directory", type=click.Path(file_okay=False, path_type=Path), help="Write the new files into this folder."
)
@click.option("--in-place", is_flag=True, help="Replace the files themselves.")
@click.option("--dry-run", is_flag=True, help="Print the changes as a unified diff, and write nothing.")
@click.option("-C", "--target-class", metavar="CLASS", help="The class of every record, in place of the tree root.")
@_renames
@click.option(
    "--drop",
    "drops",
    multiple=True,
    metavar="CLASS.SLOT",
    help="Leave out the values of a removed slot. It may be repeated.",
)
@click.option("--script", type=_FILE, help="Python functions that make the changes which are not automatic.")
@click.option(
    "--new-script",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a script to start from, and migrate nothing.",
)
@click.option("--encoding", metavar="NAME", help="That of text that is not UTF-8 or UTF-16.")
@click.option("--list-delimiter", metavar="TEXT", help="What separates the items in a table's cell.")
@_importmap
@click.version_option(package_name="toolresult")
def migrate(new_script: Path | None, **options: Any) -> None:
    """Rewrite JSON, JSON Lines, YAML and tables of the OLD schema so that they fit the NEW one.

    A PATH is a file or a folder. A file that cannot be migrated whole is left as it is. Exits 0 if all are migrated, 1
    if some are left, and 2 for a wrong call.
    """
    with _clear_errors():
        from . import _migrate

        arguments = _migrate.Arguments(**options)
        if new_script is not None:
            _migrate.write_new_script(new_script, arguments)
            _say(f"wrote {new_script}", err=True)
        elif not _migrate.migrate(arguments):
            raise SystemExit(1)
