"""Programs and stored data that worked with a release keep working."""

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
from support import APIS, DATA, JPEG, MODULES, PNG, ROOT, b64, class_of, load, output_of, png, run
from toolresult import ToolResult, from_messages, to_messages
from toolresult._apis.limits import Limits
from toolresult._checks.rules import LINTS
from toolresult._cli import main
from toolresult.validation import validate_file
from toolresult_codegen._cli import diff, gen, migrate
from toolresult_codegen._diff.rules import RULES
from vendors import media_in, text_in

COMMANDS = {f"toolresult {name}": command for name, command in main.commands.items()}
COMMANDS |= {"toolresult-gen": gen, "toolresult-diff": diff, "toolresult-migrate": migrate}
RELEASES = ["d80518b", "da47472"]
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


def test_pinned_interface_is_still_there():
    pinned = (DATA / "public-api.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(pinned) - set(public_interface())) == []


def test_every_public_name_is_pinned():
    pinned = (DATA / "public-api.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(public_interface()) - set(pinned)) == []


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


OLD_SCHEMA = """
id: https://example.org/weather
name: weather
imports: [toolresult]
classes:
  Forecast: {attributes: {city: {range: string}, notes: {range: ContentBlock, multivalued: true}}}
  Report: {is_a: CallToolResult, slot_usage: {structuredContent: {range: Forecast}}}
"""
OLD_PROGRAM = """
from toolresult import ToolResult, to_messages
from toolresult_types import TextContent
from weather_types import Forecast, Report

wire = ToolResult(Forecast(city="Oslo", notes=[TextContent(text="Dry.")])).to_call_tool_result().to_json()
report = Report.from_json(wire)
print(report.structured_content.notes[0].text, ToolResult.from_mcp(report).output["city"])
print(to_messages("openai_chat", [("call_1", "forecast", report)])[0]["content"].count("Oslo"))
"""


@pytest.mark.release
@pytest.mark.parametrize("release", RELEASES)
def test_package_that_a_release_generated_still_works(release, tmp_path):
    if run("git", "archive", "--output", tmp_path / "old.tar", release, cwd=ROOT).returncode:
        pytest.skip("this checkout lacks the release's history")
    output_of("tar", "-xf", "old.tar", cwd=tmp_path)
    (tmp_path / "weather.yaml").write_text(OLD_SCHEMA)
    old_code = {"PYTHONPATH": os.pathsep.join(["scripts", "generated/python"])}
    generator = ["python", "-c", "from toolresult_codegen._cli import gen; gen()"]
    output_of(*generator, "weather.yaml", "-d", "out", "--templates", "templates", cwd=tmp_path, env=old_code)
    assert output_of("python", "-c", OLD_PROGRAM, cwd=tmp_path / "out" / "python") == "Dry. Oslo\n1\n"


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
