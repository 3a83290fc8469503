"""The `toolresult proxy` command."""

import os
from pathlib import Path
from typing import BinaryIO, NoReturn

import click

from .._fit.store import RenamedStore, Store, reader_name_for, shared_store
from .._proxy import log
from .._proxy.options import options_with

_WRONG_CALL = 2
_CANNOT_RUN = 126
_NOT_FOUND = 127
_ONLY_OWNER = 0o600


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=N",
    help="Set a limit, such as tokens, image_pixels or message_bytes. NAME=none lifts one.",
)
@click.option(
    "--store",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep what is cut in this folder, for good. By default it stays in your cache folder for 7 days.",
)
@click.option(
    "--record",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add what both sides say to this file, unchanged, for toolresult validate.",
)
@click.option("--keep-structured", is_flag=True, help="Always send structuredContent whole.")
@click.version_option(package_name="toolresult")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND...")
def proxy(
    limits: tuple[str, ...], folder: Path | None, record: Path | None, keep_structured: bool, command: tuple[str, ...]
) -> None:
    """Run an MCP server that speaks stdio, and repair and fit the results of its tools.

    Exits with the server's code, or with 127 if there is no such command.
    """
    from .._proxy.relay import Relay
    from .._proxy.server import Server
    from .._proxy.session import Session

    try:
        given = dict(map(_name_and_number, limits))
        options_with(given, keeps_structured=keep_structured)  # A wrong name is refused before the server starts.
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--limit") from None
    try:
        store = shared_store() if folder is None else Store(folder)
        recording = None if record is None else _opened(record)
    except OSError as error:
        _fail(f"cannot write to {error.filename or 'a temporary folder'}: {error.strerror}", _WRONG_CALL)
    try:
        server = Server(command)
    except FileNotFoundError:
        _fail(f"cannot run {command[0]}: there is no such command", _NOT_FOUND)
    except OSError as error:
        _fail(f"cannot run {command[0]}: {error.strerror}", _CANNOT_RUN)
    session = Session(given, RenamedStore(store, reader_name_for(command)), keeps_structured=keep_structured)
    raise SystemExit(Relay(server, session, recording).run())


def _name_and_number(limit: str) -> tuple[str, int | None]:
    name, _, number = limit.partition("=")
    if number.lower() == "none":
        return name, None
    digits = number.replace("_", "")
    if not digits.isdecimal():
        raise ValueError(f"expected a name and a whole number, as in tokens=20000, found {limit!r}")
    return name, int(digits)


def _opened(recording: Path) -> BinaryIO:
    """A client may start the proxy many times, and the traffic may hold secrets."""
    return open(recording.expanduser(), "ab", opener=lambda path, flags: os.open(path, flags, _ONLY_OWNER))


def _fail(words: str, exit_code: int) -> NoReturn:
    log.report(words)
    raise SystemExit(exit_code)
