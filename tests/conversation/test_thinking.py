"""Claude refuses a thinking block if a message before it has changed since it was written."""

import pytest

from conversations import asked, user, with_warnings
from support import png
from toolresult import ToolResult, fit_messages, image_part, to_messages

APIS = pytest.mark.parametrize("api", ["anthropic", "bedrock"])


def thought(api, number):
    if api == "bedrock":
        return {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": str(number)}}}
    return {"type": "thinking", "thinking": "Hm.", "signature": str(number)}


class StandIn:
    """Binds each thinking block that it writes to the request that it answers."""

    def __init__(self, api):
        self.api = api
        self.requests = []

    def answer(self, messages):
        for number, index in self.thinking_in(messages).items():
            assert messages[:index] == self.requests[number], f"the block {number} is stale"
        self.requests.append(messages)
        number = len(self.requests) - 1
        (call,) = asked(self.api, f"c{number}")
        return call | {"content": [thought(self.api, number), *call["content"]]}

    def thinking_in(self, messages):
        """The index of the message of each block that is there, by its number."""
        numbers = range(len(self.requests))
        return {n: i for i, m in enumerate(messages) for n in numbers if thought(self.api, n) == m["content"][0]}

    def needlessly_removed(self, messages):
        places = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
        missing = [number for number in range(len(places)) if number not in self.thinking_in(messages)]
        return [number for number in missing if messages[: places[number]] == self.requests[number]]


def run(api, result_of, limits=None, *, keeps_fitted=False):
    model, history, kept_counts = StandIn(api), [user(api, "Go.")], []
    for turn in range(30):
        request, _ = with_warnings(fit_messages, api, history, limits)
        assert model.needlessly_removed(request) == []
        assert with_warnings(fit_messages, api, request, limits)[0] == request
        kept_counts.append(len(model.thinking_in(request)))
        history = [*(request if keeps_fitted else history), model.answer(request)]
        history += result_of(turn)
    return kept_counts


def screenshots(api, wide_at=None):
    def result_of(turn):
        picture = png(3000 if turn == wide_at else turn + 1, 1)
        return to_messages(api, [(f"c{turn}", "f", ToolResult("ok", content=[image_part(picture)]))])

    return result_of


@APIS
@pytest.mark.parametrize("keeps_fitted", [False, True])
def test_dropped_pictures_take_only_the_stale_thinking_with_them(api, keeps_fitted):
    kept = run(api, screenshots(api), {"images": 6}, keeps_fitted=keeps_fitted)
    assert kept[:8] == [0, 1, 2, 3, 4, 5, 6, 1]
    assert kept[8:11] == [2, 3, 4]


def test_picture_that_shrinks_in_a_crowd_makes_the_thinking_behind_it_stale():
    kept = run("anthropic", screenshots("anthropic", wide_at=4))
    assert kept[20:23] == [20, 5, 6]


@APIS
def test_result_that_comes_late_makes_the_thinking_in_between_stale(api):
    def result_of(turn):
        late = to_messages(api, [("c3", "f", "At last.")]) if turn == 8 else []
        return [user(api, "Skip it.")] if turn == 3 else to_messages(api, [(f"c{turn}", "f", "ok")]) + late

    assert run(api, result_of)[8:11] == [8, 4, 5]


@APIS
@pytest.mark.parametrize("keeps_fitted", [False, True])
def test_results_that_become_notes_take_only_the_stale_thinking_with_them(api, keeps_fitted):
    def result_of(turn):
        return to_messages(api, [(f"c{turn}", "f", f"word {turn} " * 500)])

    kept = run(api, result_of, {"total_tokens": 16_000}, keeps_fitted=keeps_fitted)
    assert kept[5] == 5 and 0 < kept[-1] < 15


@APIS
def test_result_that_was_always_cut_takes_no_thinking(api):
    kept = run(api, lambda turn: to_messages(api, [(f"c{turn}", "f", "a" * 500)]), {"text_characters": 100})
    assert kept == list(range(30))
