from typing import get_args

import pytest

import toolresult_types
from support import ALL_BLOCKS, INVALID, ROOT, SCHEMA, VALID, class_of, load, output_of, run
from toolresult_types import ContentBlock, ValidationError

FAULTS = {
    "AudioContent-without-data.yaml": "/data",
    "CallToolResult-error-flag-as-string.json": "/isError",
    "CallToolResult-unknown-block-type.yaml": "/content/0/type",
    "EmbeddedResource-url-safe-blob.json": "/resource/blob",
    "ImageContent-data-uri.json": "/data",
    "ResourceLink-fractional-size.json": "/size",
    "SamplingMessage-system-role.yaml": "/role",
    "TextContent-priority-above-one.yaml": "/annotations/priority",
    "ToolResultContent-image-without-mime-type.json": "/content/0/mimeType",
    "ToolResultContent-list-as-structured-content.yaml": "/structuredContent",
    "ToolResultContent-no-blocks.yaml": "/content",
    "ToolResultContent-unknown-key.json": "/is_error",
    "ToolResultRecord-image-without-data-or-url.json": "/content/0/data",
    "ToolUseContent-input-as-string.json": "/input",
}


@pytest.mark.parametrize("example", VALID, ids=lambda path: path.name)
def test_valid_example_comes_back_unchanged(example):
    data = load(example)
    written = getattr(toolresult_types, class_of(example)).from_dict(data).to_dict()
    assert written == {key: value for key, value in data.items() if value is not None}


@pytest.mark.parametrize("example", INVALID, ids=lambda path: path.name)
def test_invalid_example_fails_at_its_fault(example):
    with pytest.raises(ValidationError) as caught:
        getattr(toolresult_types, class_of(example)).from_dict(load(example))
    assert caught.value.path == FAULTS[example.name]


@pytest.mark.parametrize("examples", [VALID, INVALID])
def test_every_top_level_class_and_block_has_an_example(examples):
    top_level = {"CallToolResult", "SamplingMessage", "ToolResultContent", "ToolResultRecord", "ToolUseContent"}
    assert set(map(class_of, examples)) == top_level | {cls.__name__ for cls in get_args(ContentBlock)}


def test_stock_validator_accepts_all_five_blocks():
    assert "No issues found" in output_of("linkml-validate", "-s", SCHEMA, ALL_BLOCKS)


def test_stock_validator_names_the_missing_field():
    example = ROOT / "examples/invalid/ToolResultContent-image-without-mime-type.json"
    done = run("linkml-validate", "-s", SCHEMA, example)
    assert done.returncode == 1
    assert "'mimeType' is a required property in /content/0" in done.stdout
