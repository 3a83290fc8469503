"""Code written for PraisonAI's ToolResult runs on ours."""

import inspect

import pytest
from praisonaiagents.agent.tool_execution import format_tool_result_messages
from praisonaiagents.tools import base as theirs

import toolresult as ours
from support import PDF, PNG, b64

URL = "https://example.org/a.png"
PROGRAMS = {
    "plain": lambda lib: lib.ToolResult("ok"),
    "none": lambda lib: lib.ToolResult(None),
    "positional": lambda lib: lib.ToolResult({"n": 1}, True, None, {"ms": 3}, None, None),
    "failure": lambda lib: lib.ToolResult(None, success=False, error="boom"),
    "silent failure": lambda lib: lib.ToolResult(None, success=False),
    "no parts": lambda lib: lib.multimodal_content(),
    "blank text": lambda lib: lib.multimodal_content(lib.text_part("")),
    "image": lambda lib: lib.multimodal_content(lib.text_part("a"), lib.image_part(b64(PNG), name="a.png")),
    "image only": lambda lib: lib.multimodal_content(lib.image_part(b64(PNG)), output=None),
    "url": lambda lib: lib.multimodal_content(lib.image_part(url=URL), output="see"),
    "file": lambda lib: lib.multimodal_content(lib.file_part(b64(PDF), mime="application/pdf", name="a.pdf")),
    "mimeType": lambda lib: lib.multimodal_content({"type": "image", "data": b64(PNG), "mimeType": "image/png"}),
    "image_url": lambda lib: lib.multimodal_content({"type": "image_url", "image_url": {"url": URL}}),
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_same_program_gives_the_same_result(program):
    mine, original = program(ours), program(theirs)
    assert vars(mine) == vars(original)
    assert (str(mine), mine.is_multimodal, mine.to_dict()) == (
        str(original),
        original.is_multimodal,
        original.to_dict(),
    )
    assert ours.resolve_model_output(mine) == theirs.resolve_model_output(original)
    assert ours.to_messages("anthropic", [("c1", "f", mine)]) == ours.to_messages("anthropic", [("c1", "f", original)])


@pytest.mark.parametrize(
    "name", ["ToolResult", "text_part", "image_part", "file_part", "multimodal_content", "resolve_model_output"]
)
def test_arguments_are_the_same(name):
    def arguments(library):
        return [(p.name, p.kind, p.default) for p in inspect.signature(getattr(library, name)).parameters.values()]

    assert arguments(ours) == arguments(theirs)


def test_their_executor_sends_our_picture():
    messages = format_tool_result_messages(ours.multimodal_content(ours.image_part(PNG)), "c1")
    assert messages == format_tool_result_messages(theirs.multimodal_content(theirs.image_part(PNG)), "c1")
    assert f"data:image/png;base64,{b64(PNG)}" in str(messages)


def test_safe_run_takes_our_result_by_way_of_its_stored_form():
    class Camera(theirs.BaseTool):
        name, description = "camera", "Takes a picture."

        def run(self):
            return theirs.ToolResult(**ours.multimodal_content(ours.image_part(PNG)).to_dict())

    assert Camera().safe_run().content == [{"type": "image", "mime": "image/png", "data": b64(PNG)}]
