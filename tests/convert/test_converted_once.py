"""A framework gets both what the model sees and the stored form from one conversion."""

import pytest

from support import PNG, b64
from toolresult import ToolResult
from toolresult.adapters import for_langchain, for_pydantic_ai

CALL = {"type": "tool_call", "id": "c1", "name": "plot", "args": {}}
PICTURE = {"type": "image", "data": b64(PNG), "mime": "image/png"}


class Figure:
    drawings = 0

    def savefig(self, file, format):
        self.drawings += 1
        file.write(PNG)


def through_langchain(tool):
    message = for_langchain(tool).invoke(CALL)
    return message.content, message.artifact


def through_pydantic_ai(tool):
    returned = for_pydantic_ai(tool)()
    return returned.return_value, returned.metadata


each_framework = pytest.mark.parametrize("run", [through_langchain, through_pydantic_ai])


def returning(value):
    def plot():
        """Draws a figure."""
        return value

    return plot


@each_framework
def test_figure_is_drawn_once(run):
    figure = Figure()
    seen, stored = run(returning({"chart": figure}))
    assert figure.drawings == 1
    assert len(seen) == 2
    assert (stored["output"], stored["content"]) == ({"chart": "[image 1]"}, [PICTURE])


@each_framework
def test_hidden_figure_is_drawn_once_and_only_stored(run):
    figure = Figure()
    seen, stored = run(returning(ToolResult(figure, model_output="")))
    assert figure.drawings == 1
    assert seen == "[no output]"
    assert stored["content"] == [PICTURE | {"annotations": {"audience": ["user"]}}]


@each_framework
def test_subclass_keeps_its_own_stored_form(run):
    class Timed(ToolResult):
        def to_dict(self):
            return super().to_dict() | {"seconds": 3}

    _, stored = run(returning(Timed("Done.")))
    assert stored["seconds"] == 3
