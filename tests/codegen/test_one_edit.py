"""An edit to the schema and `make` are all that a change takes."""

import json
import re
import shutil

import pytest

from support import image, text

MCP = "schema/mcp.yaml"
VIDEO = {"type": "video", "clip": "db://a"}
VIDEO_CLASS = """classes:
  VideoContent:
    description: A film.
    slots: [type]
    attributes: {clip: {required: true}}
    slot_usage: {type: {equals_string: video}}
"""
VIDEO_RULE = """
      - preconditions: {slot_conditions: {type: {equals_string: video}}}
        postconditions: {is_a: VideoContent}"""
ADD_VIDEO = [
    ("\nclasses:\n", f"\n{VIDEO_CLASS}"),
    ("ResourceLink, EmbeddedResource]", "ResourceLink, EmbeddedResource, VideoContent]"),
    ("resource_link, resource]", "resource_link, resource, video]"),
    ("{is_a: EmbeddedResource}", "{is_a: EmbeddedResource}" + VIDEO_RULE),
]
# The edits, a block whose verdict they turn, its new verdict, and words that a page then has.
CHANGES = {
    "new slot": (
        [("    slots: [type, text, annotations]\n", "    slots: [type, text, annotations, size]\n")],
        text("a", size="big"),
        False,
        ("classes/TextContent.md", "[size]"),
    ),
    "tighter bound": (
        [("maximum_value: 1\n", "maximum_value: 0.95\n")],
        image(annotations={"priority": 1}),
        False,
        ("slots/priority.md", "0.95"),
    ),
    "new enum value": (
        [("      assistant:\n", "      auditor:\n      assistant:\n")],
        text("a", annotations={"audience": ["auditor"]}),
        True,
        ("enums/Role.md", "auditor"),
    ),
    "new block type": (ADD_VIDEO, VIDEO, True, ("classes/ContentBlock.md", "VideoContent")),
}


@pytest.mark.release
@pytest.mark.parametrize(("edits", "block", "is_valid", "page"), CHANGES.values(), ids=CHANGES)
def test_edit_reaches_every_output(checkout, edits, block, is_valid, page):
    (checkout.path / "a.json").write_text(json.dumps({"type": "tool_result", "toolUseId": "c1", "content": [block]}))
    read = "import json, jsonschema, toolresult; a = json.load(open('a.json'))"
    judges = [
        ["python", "-c", f"{read}; toolresult.ToolResultContent.from_dict(a)"],
        [
            "python",
            "-c",
            f"{read}; jsonschema.validate(a, json.load(open('generated/jsonschema/toolresult.schema.json')))",
        ],
        ["linkml-validate", "-s", "schema/toolresult.yaml", "a.json"],
    ]
    assert checkout.run(*judges[0]).returncode == int(is_valid)
    for old, new in edits:
        checkout.edit(MCP, old, new)
    assert checkout.make("generate").returncode == 0
    assert [checkout.run(*judge).returncode for judge in judges] == [int(not is_valid)] * 3
    assert page[1] in checkout.read(f"generated/docs/{page[0]}")


def test_unknown_block_survives_the_wrapper_and_reaches_the_model_as_a_note(checkout):
    for old, new in ADD_VIDEO:
        checkout.edit(MCP, old, new)
    checkout.make("generate")
    program = f"""
from toolresult import ToolResult, to_messages
result = ToolResult.from_json(ToolResult.from_mcp({{"content": [{VIDEO}]}}).to_json())
print(result.to_call_tool_result().to_dict()["content"])
print(to_messages("openai_chat", [("c1", "f", result)])[0]["content"])
"""
    done = checkout.run("python", "-c", program)
    assert done.stdout == f"{[VIDEO]}\n[a block of type video was left out: no model API has such a block]\n"
    assert "DeliveryWarning" in done.stderr


def test_new_slot_of_the_stored_form_opens_and_hides_nothing_less(checkout):
    checkout.edit(
        "schema/toolresult.yaml", "      model_output:\n", "      took_ms: {range: integer}\n      model_output:\n"
    )
    assert checkout.make("generate").returncode == 0
    program = """
from toolresult import ToolResult, to_messages
result = ToolResult.from_dict({"output": "secret", "success": True, "model_output": "ok", "took_ms": 3})
print(result.took_ms, result.to_dict()["took_ms"])
for each in (result, ToolResult("secret", model_output="ok")):
    print(to_messages("openai_chat", [("c1", "f", each)])[0]["content"])
"""
    assert checkout.run("python", "-c", program).stdout == "3 3\nok\nok\n"


def with_attribute(slots, attribute):
    return slots, f"{slots}    attributes: {{{attribute}}}\n"


ADD_FIELDS = [
    with_attribute("    slots: [content, structuredContent, isError, resultType]\n", "badge: {range: Icon}"),
    with_attribute(
        "    slots: [content, type, toolUseId, isError, structuredContent]\n", "durationMs: {range: integer}"
    ),
    with_attribute("    slots: [type, text, annotations]\n", "language: {}"),
    with_attribute("    slots: [type, resource, annotations]\n", "pinned: {range: boolean}"),
    with_attribute("    slots: [uri, mimeType, blob]\n", "checksum: {}"),
    with_attribute(
        "    slots: [type, uri, name, title, description, mimeType, size, icons, annotations]\n", "etag: {}"
    ),
    ("    class_uri: mcp:ImageContent\n", "    class_uri: mcp:ImageContent\n    attributes: {alt: {}}\n"),
]
NEW_PARTS = """
  VideoPart:
    mixins: [HasMedia]
    slots: [type]
    slot_usage: {type: {equals_string: video}}
    attributes: {fps: {range: integer}}
  PollPart: {slots: [type], slot_usage: {type: {equals_string: poll}}}
  ResultPart:
"""
PART_RULES = "".join(
    VIDEO_RULE.replace("video", tag).replace("VideoContent", f"{tag.title()}Part") for tag in ("video", "poll")
)
ADD_PARTS = [
    ("\n  ResultPart:\n", NEW_PARTS),
    ("BlockPart]", "BlockPart, VideoPart, PollPart]"),
    ("resource, mcp]\n    rules:\n", f"resource, mcp, video, poll]\n    rules:{PART_RULES}\n"),
]
TRIPS = """
import json, sys, warnings
from toolresult import ToolResult, to_messages

result, block, parts = json.loads(sys.argv[1])
parts[0]["data"] = bytes(6)
opened = [ToolResult.from_json(ToolResult.from_mcp(each).to_json()) for each in (result, block)]
film = ToolResult.from_json(ToolResult(None, content=parts).to_json())
warnings.simplefilter("ignore")
print(json.dumps([
    opened[0].to_call_tool_result().to_dict(),
    opened[1].to_tool_result_content("c1").to_dict(),
    opened[1].to_call_tool_result().to_dict(),
    film.to_call_tool_result().to_dict()["content"],
    to_messages("openai_chat", [("c1", "f", film)])[0]["content"],
]))
"""


def test_added_fields_and_part_types_hold_in_the_wrapper(checkout):
    for name, edits in ((MCP, ADD_FIELDS), ("schema/toolresult.yaml", ADD_PARTS)):
        for old, new in edits:
            checkout.edit(name, old, new)
    assert checkout.make("generate").returncode == 0
    file = {"uri": "a:b", "blob": "AAAA"}
    link = {"type": "resource_link", "uri": "https://example.org/a.png", "name": "a.png", "etag": "1"}
    blocks = [text("Hei.", language="no"), image(alt="A dot."), link | {"_meta": {"toolresult/type": "image"}}]
    blocks += [{"type": "resource", "resource": file, "pinned": True}]
    blocks += [{"type": "resource", "resource": file | {"checksum": "0"}}]
    result = {"content": blocks, "badge": {"src": "a:c"}, "resultType": "complete", "vendor": 1}
    block = {"type": "tool_result", "toolUseId": "c1", "content": [text("a")], "durationMs": 0}
    parts = [{"type": "video", "mime": "video/mp4", "name": "a.mp4", "fps": 25}, {"type": "poll"}]
    done = checkout.run("python", "-c", TRIPS, json.dumps([result, block, parts]))
    assert done.stderr == ""
    *results, (video, poll), seen = json.loads(done.stdout)
    assert results == [result, block, {"content": [text("a")], "resultType": "complete", "durationMs": 0}]
    body = {"uri": "toolresult:///0/a.mp4", "mimeType": "video/mp4", "blob": "AAAAAAAA"}
    assert video == {"type": "resource", "resource": body, "fps": 25}
    assert poll == text("[a part of type poll was left out: no model API has such a part]")
    assert seen.count("was left out") == 2


def test_make_names_what_a_renamed_slot_breaks_in_the_wrapper(checkout):
    for name in (MCP, "schema/toolresult.yaml"):
        (checkout.path / name).write_text(checkout.read(name).replace("mimeType", "mediaType"), encoding="utf-8")
    checkout.edit(MCP, "\n  mediaType:\n", "\n  mediaType:\n    alias: mimeType\n")
    done = checkout.make()
    assert done.returncode == 2
    assert re.search(r"error: .*mime_type.* \(src/toolresult/.+\.py:\d+\)", done.stderr)
    assert "Traceback" not in done.stderr
    assert "No issues found" not in done.stdout


def test_half_added_block_type_is_told_what_is_missing(checkout):
    for old, new in ADD_VIDEO[:-1]:
        checkout.edit(MCP, old, new)
    assert "lacks the rule that when type is video" in checkout.make("generate").stderr


@pytest.mark.parametrize(
    ("change", "regenerates"),
    [
        (["touch", "examples/valid/ImageContent-chart.json"], False),
        (["touch", MCP], True),
        (["touch", "templates/runtime/_json.py"], True),
        (["rm", "generated/docs/index.md"], True),
    ],
)
def test_make_regenerates_only_when_it_must(checkout, change, regenerates):
    checkout.run("find", ".", "-exec", "touch", "-h", "-t", "202001010000", "{}", "+")
    checkout.run(*change)
    assert ("toolresult-gen" in checkout.make("--dry-run").stdout) == regenerates


@pytest.mark.release
def test_make_works_without_the_generated_folder(checkout):
    shutil.rmtree(checkout.path / "generated")
    assert "No issues found" in checkout.make().stdout


def test_check_and_breaking_fail_on_a_tighter_bound_and_regenerate_nothing(checkout):
    checkout.edit(MCP, "maximum_value: 1\n", "maximum_value: 0.95\n")
    check, breaking = checkout.make("check"), checkout.make("breaking")
    assert (check.returncode, breaking.returncode) == (2, 2)
    assert "stale: generated/docs/slots/priority.md" in check.stdout
    assert "Annotations.priority: breaks Python callers and stored data" in breaking.stdout
    assert "0.95" not in checkout.read("generated/docs/slots/priority.md")
