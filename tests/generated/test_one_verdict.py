"""The classes, the JSON Schema, LinkML's validator and MCP's own schema judge alike."""

import re
from random import Random

import pytest

import toolresult_types
from mutation import accepts, assert_one_verdict, mutants
from support import OFFICIAL, SCHEMA, VALID, class_of, load, needs_official, official

EXAMPLES = [load(path) for path in VALID]
NAMES = sorted(set(map(class_of, VALID)))


def mutants_of(name, count):
    return mutants([load(path) for path in VALID if class_of(path) == name], EXAMPLES, count, Random(name))


@pytest.mark.parametrize("name", NAMES)
def test_all_our_judges_agree(name):
    assert_one_verdict(getattr(toolresult_types, name), SCHEMA, mutants_of(name, 400))


@needs_official
def test_every_official_example_loads_unchanged():
    examples = sorted(OFFICIAL.glob("examples/*/*.json"))
    assert examples
    for path in examples:
        name, data = path.parent.name, load(path)
        if name == "CallToolResultResponse":
            name, data = "CallToolResult", data["result"]
        assert getattr(toolresult_types, name).from_dict(data).to_dict() == data, path.name


def is_stated_difference(error):
    """Whether we refuse for one of the reasons that the manual lists."""
    is_narrower = re.search(r"/(content|structuredContent)$", error.path) or "known key" in error.message
    return "expected base64" in error.message or bool(is_narrower)


@needs_official
@pytest.mark.parametrize("name", [name for name in NAMES if name != "ToolResultRecord"])
def test_verdicts_match_mcp_but_for_the_stated_differences(name):
    cls, theirs = getattr(toolresult_types, name), official("2026-07-28", name)
    for value in mutants_of(name, 1000):
        if name == "CallToolResult" and isinstance(value, dict) and value.get("resultType") is None:
            value["resultType"] = "complete"
        if accepts(cls.from_dict, value):
            assert theirs.is_valid(cls.from_dict(value).to_dict()), value  # Written out, to drop the nulls.
        elif theirs.is_valid(value):
            with pytest.raises(toolresult_types.ValidationError) as caught:
                cls.from_dict(value)
            assert is_stated_difference(caught.value), (caught.value, value)
            assert "base64" in caught.value.message or "tool_result" in str(value), (caught.value, value)
