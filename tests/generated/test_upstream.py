"""`make upstream` notices what MCP adds."""

import json

import pytest

from pages import tables_of
from support import OFFICIAL, REVISIONS, ROOT, SCHEMA, load, needs_official
from toolresult_codegen._load import load as load_schema
from upstream.chosen import chosen_differences, without_chosen
from upstream.comparison import lacks_of

VIDEO = {"type": "object", "properties": {"type": {"const": "video", "type": "string"}}}
TEXT = {"type": "object", "properties": {"type": {"const": "text", "type": "string"}}}


@pytest.fixture(scope="module")
def model():
    return load_schema(SCHEMA)


@needs_official
def test_no_revision_has_more_than_the_differences_that_we_chose(model):
    files = sorted(OFFICIAL.glob("*.json"))
    assert [file.stem for file in files] == REVISIONS
    found = {lack for file in files for lack in lacks_of(model, load(file))}
    assert found == {lack for difference in chosen_differences() for lack in difference.lacks}


@needs_official
def test_we_have_no_field_or_requirement_that_mcp_lacks(model):
    definitions = load(OFFICIAL / "2026-07-28.json")["$defs"]
    shared = [cls for name, cls in model.classes.items() if name in definitions]
    assert len(shared) == 13
    for cls in shared:
        assert cls.by_key.keys() <= definitions[cls.name]["properties"].keys(), cls.name
        assert {slot.key for slot in cls.slots if slot.required} <= set(definitions[cls.name].get("required", ()))


def fields(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize(
    ("definitions", "lack"),
    [
        (
            {"ContentBlock": {"anyOf": [TEXT, {"$ref": "#/$defs/VideoContent"}]}, "VideoContent": VIDEO},
            'ContentBlock: the block type "video" (VideoContent)',
        ),
        (
            {"CallToolResult": fields(content={"type": "array", "items": {"anyOf": [TEXT, VIDEO]}})},
            'CallToolResult.content: the block type "video"',
        ),
        (
            {"EmbeddedResource": fields(resource={"anyOf": [{"$ref": "#/$defs/Stream"}]}), "Stream": fields()},
            "EmbeddedResource.resource: objects of type Stream",
        ),
        ({"ImageContent": fields(alt={"type": "string"})}, "ImageContent.alt: the field"),
        ({"ImageContent": {"allOf": [fields(alt={})]}}, "ImageContent.alt: the field"),
        ({"TextContent": fields(annotations=fields(mood={}))}, "Annotations.mood: the field"),
        ({"ResourceLink": {"required": ["title"]}}, "ResourceLink.title: the requirement that it is there"),
        (
            {"ResourceLink": fields(size={"type": "integer", "minimum": 0})},
            "ResourceLink.size: the requirement minimum 0",
        ),
        ({"ResourceLink": fields(size={"type": ["integer", "string"]})}, "ResourceLink.size: values of type string"),
        ({"TextContent": {"additionalProperties": False}}, "TextContent: the requirement that it has no other keys"),
        ({"Role": {"type": "string", "enum": ["user", "system"]}}, 'Role: the value "system"'),
    ],
)
def test_addition_is_listed(model, definitions, lack):
    assert without_chosen(lacks_of(model, {"$defs": {"Icon": {}} | definitions})) == [lack]


def test_make_fails_and_lists_it(checkout):
    (checkout.path / "new.json").write_text(json.dumps({"definitions": {"ImageContent": fields(alt={})}}))
    done = checkout.make("--silent", "upstream", "MCP=new.json")
    assert (done.returncode, done.stdout) == (2, "ImageContent.alt: the field\n")
    assert "is not one of MCP's JSON Schemas" in checkout.make("upstream", "MCP=Makefile").stderr


def test_manual_shows_the_chosen_differences():
    ((_, *rows),) = tables_of(ROOT / "docs" / "classes.md", "", "Here")
    assert rows == [[cell.replace("`", "") for cell in difference[:3]] for difference in chosen_differences()]
