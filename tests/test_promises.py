"""The public interface changes only on purpose, and stored data keeps opening."""

import dataclasses
import importlib
import inspect
import json
import os
import pkgutil
from typing import get_args

import click
import pytest

import toolresult_types
from support import APIS, DATA, JPEG, MODULES, PNG, b64, class_of, load, png
from toolresult import ToolResult, from_messages, to_messages
from toolresult._apis.limits import Limits
from toolresult._cli import main
from toolresult._lint.rules import LINTS
from toolresult.validation import validate_file
from toolresult_codegen._cli import diff, gen, migrate
from toolresult_codegen._diff.rules import RULES
from vendors import media_in, text_in

COMMANDS = {f"toolresult {name}": command for name, command in main.commands.items()}
COMMANDS |= {"toolresult-gen": gen, "toolresult-diff": diff, "toolresult-migrate": migrate}
STORED = sorted((DATA / "stored").glob("*.json"))


def arguments(name, function):
    """One line for each, so that a new optional argument only adds a line."""
    yield name
    for position, p in enumerate(inspect.signature(function).parameters.values()):
        place = (
            "keyword" if p.kind is p.KEYWORD_ONLY else f"{'rest' if p.kind is p.VAR_POSITIONAL else 'at'} {position}"
        )
        if p.name != "self" and not p.name.startswith("_"):
            yield f"{name}({p.name}) {place}, {'no default' if p.default is p.empty else f'default {p.default!r}'}"


def members(name, cls):
    if issubclass(cls, Exception):
        yield f"{name} is a {cls.__base__.__name__}"
        return
    yield from arguments(name, cls)
    fields = {field.name for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else ()
    for member, value in inspect.getmembers(cls):
        is_public = not member.startswith("_") and member not in fields
        if is_public and getattr(value, "__module__", "toolresult").startswith("toolresult"):
            yield from arguments(f"{name}.{member}", value) if callable(value) else [f"{name}.{member}"]


def public_interface():
    for module in map(importlib.import_module, MODULES):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            if get_args(value):
                yield from (f"{name} has {getattr(option, '__name__', option)}" for option in get_args(value))
            else:
                yield from members(name, value) if inspect.isclass(value) else arguments(name, value)
    for name, command in COMMANDS.items():
        for parameter in command.params:
            choices = parameter.type.choices if isinstance(parameter.type, click.Choice) else ()
            yield from (f"{name} {flag}" for flag in parameter.opts)
            yield from (f"{name} {parameter.opts[-1]} {choice}" for choice in choices)
    for kind, names in (("warning", LINTS), ("change", RULES), ("limit", Limits._fields)):
        yield from (f"{kind} {name}" for name in names)


def test_public_interface_is_the_snapshot():
    """After a change on purpose, write it again: UPDATE_SNAPSHOT=1 pytest tests/test_promises.py"""
    snapshot = DATA / "public-api.txt"
    lines = sorted(set(public_interface()))
    if os.environ.get("UPDATE_SNAPSHOT"):
        snapshot.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    assert snapshot.read_text(encoding="utf-8").splitlines() == lines, "if this is meant, run with UPDATE_SNAPSHOT=1"


def test_other_modules_are_private():
    packages = map(
        importlib.import_module, ["toolresult", "toolresult.adapters", "toolresult_types", "toolresult_codegen"]
    )
    found = [f"{p.__name__}.{module.name}" for p in packages for module in pkgutil.iter_modules(p.__path__)]
    assert [name for name in found if "._" not in name and name not in MODULES] == []


@pytest.mark.parametrize("file", STORED, ids=lambda path: path.name)
def test_stored_file_opens_whole(file):
    cls = ToolResult if class_of(file) == "ToolResultRecord" else getattr(toolresult_types, class_of(file))
    assert json.loads(cls.from_json(file.read_bytes()).to_json()) == load(file)
    assert [finding for finding in validate_file(file) if finding.severity == "error"] == []


def test_stored_mcp_result_gives_back_the_parts_that_made_it():
    for name in ("every-part", "every-part-oldest-revision"):
        opened = ToolResult.from_mcp(load(DATA / "stored" / f"CallToolResult-{name}.json"))
        assert [part.get("name") for part in opened.content[:5]] == [None, "a.png", "b.png", "c.wav", "d e.pdf"]
        assert [part["type"] for part in opened.content[:5]] == ["text", "image", "image", "audio", "file"]


@pytest.mark.parametrize("media", ["auto", "follow_up"])
@pytest.mark.parametrize("api", APIS)
def test_conversation_that_a_release_wrote_gives_back_its_results(api, media):
    (_, _, look), (_, _, pay) = from_messages(api, load(DATA / "stored" / "conversations" / f"{api}.json")[media])
    pictures = [[part for part in result.to_dict()["content"] if "data" in part] for result in (look, pay)]
    assert [[part["data"] for part in parts] for parts in pictures] == [[b64(PNG), b64(JPEG)], [b64(png(2, 1))]]
    assert (look.success, look.output, pay.success, pay.error) == (True, "Two pictures.", False, "Declined.")
    if media == "follow_up":
        assert (pictures[0][0]["name"], pictures[1][0]["name"]) == ("a (1), at b.png", "receipt.png")


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("picture-in-output", '{"rows":[{"n":1.5},{"n":null}],"chart":"[image 1]"}'),
        ("hidden-picture", "Drawn."),
        ("nested-result", '{"inner":"Shown."}'),
    ],
)
def test_stored_result_still_shows_a_model_the_same(name, seen):
    opened = ToolResult.from_dict(load(DATA / "stored" / f"ToolResultRecord-{name}.json"))
    messages = to_messages("anthropic", [("c1", "f", opened)])
    assert (text_in(messages), len(media_in(messages))) == (seen, seen.count("[image"))


def test_stored_mcp_result_gives_back_what_it_hid():
    opened = ToolResult.from_mcp(load(DATA / "stored" / "CallToolResult-hidden.json"))
    assert (opened.output, opened.model_output, opened.content[0]["text"]) == ({"n": 1}, "", "For you.")
