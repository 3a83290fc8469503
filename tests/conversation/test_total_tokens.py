"""Old results become notes, to keep a conversation within its tokens."""

import pytest

from conversations import asked, checked, refusals, with_warnings
from cuts import ROWS, id_in, paged, sent
from support import APIS, png
from toolresult import Store, ToolResult, estimate_tokens, fit_messages, from_messages, image_part, to_messages
from vendors import text_in


@pytest.mark.parametrize("api", APIS)
def test_long_loop_stays_within_total_tokens_and_loses_nothing(api):
    store, messages, counts = Store(), [], []
    for turn in range(60):
        result = ToolResult({"turn": turn, "rows": ROWS[:40]}, turn != 1, content=[image_part(png(60, 60))])
        messages += [*asked(api, f"c{turn}"), *to_messages(api, [(f"c{turn}", "f", result)])]
        if turn % 10 == 9:
            fitted, warned = with_warnings(fit_messages, api, messages, {"total_tokens": 16_000}, spill=store)
            counts.append(estimate_tokens("".join(str(each.output) for *_, each in from_messages(api, fitted))))
    assert max(counts) <= 16_000 and "still" not in str(warned)
    assert refusals(api, fitted) == [] and checked(api, fitted[-2:])
    assert fit_messages(api, fitted, {"total_tokens": 16_000}) == fitted
    results = [result for *_, result in from_messages(api, fitted)]
    assert "Customer 39" in store.read_result(id_in(results[0].output)) and not results[0].is_multimodal
    assert not results[1].success and results[-1].is_multimodal


def test_newest_turn_stays_with_a_warning():
    messages = [*asked("anthropic", "c1"), *to_messages("anthropic", [("c1", "f", ROWS[:200])])]
    fitted, (warning,) = with_warnings(fit_messages, "anthropic", messages, {"total_tokens": 100})
    assert fitted == messages and "still has about" in warning


def test_result_that_was_cut_and_then_left_out_leads_to_its_whole():
    store, messages = Store(), []
    for call, value in (("c1", ROWS), ("c2", "ok")):
        messages += [*asked("anthropic", call), *to_messages("anthropic", [(call, "f", value)])]
    fitted, _ = with_warnings(fit_messages, "anthropic", messages, {"tokens": 900, "total_tokens": 500}, spill=store)
    answer = store.read_result(id_in(str(fitted)), find="Customer 2345")
    assert '"id":2345' in store.read_result(id_in(answer), find="Customer 2345")


def test_thinking_that_is_removed_does_not_count():
    messages = []
    for call, value, thought in (("c1", ROWS[:50], "."), ("c2", "ok", "Let me think. " * 200)):
        (turn,) = asked("anthropic", call)[-1:]
        turn["content"].insert(0, {"type": "thinking", "thinking": thought, "signature": "s"})
        messages += [turn, *to_messages("anthropic", [(call, "f", value)])]
    fitted, warned = with_warnings(fit_messages, "anthropic", messages, {"total_tokens": 850})
    assert "Let me think" not in str(fitted) and "still" not in str(warned)


def test_history_is_cut_and_spilled_like_a_turn():
    store = Store()
    messages = [*asked("anthropic", "c1"), *to_messages("anthropic", [("c1", "f", ROWS)])]
    fitted, _ = with_warnings(fit_messages, "anthropic", messages, {"tokens": 300}, spill=store)
    assert text_in(fitted[1:]) == sent(ROWS, spill=store, tokens=300)[0]


OLD = "old line\r\n" * 500


def after_dropping(api, old, spill):
    messages = []
    for call, value in (("c1", old), ("c2", "ok")):
        messages += [*asked(api, call), *to_messages(api, [(call, "f", value)])]
    return with_warnings(fit_messages, api, messages, {"total_tokens": 600}, spill=spill)


def test_old_text_that_a_store_kept_draws_no_warning(api):
    store = Store()
    fitted, warned = after_dropping(api, OLD, store)
    assert paged(store, id_in(str(fitted))) == OLD and warned == []


def test_old_picture_is_lost_and_both_are_told(api):
    fitted, (warning,) = after_dropping(api, ToolResult(OLD, content=[image_part(png(9, 9))]), Store())
    assert "its media was not kept" in str(fitted) and "1 of them had text or media that no Store kept" in warning


@pytest.mark.parametrize("spill", [None, lambda text, call_id: "old.txt"], ids=["none", "function"])
def test_old_text_that_no_store_kept_draws_a_warning(spill):
    _, (warning,) = after_dropping("anthropic", OLD, spill)
    assert "no Store kept" in warning


def test_old_text_that_the_store_could_not_write_draws_a_warning(tmp_path):
    store = Store(tmp_path / "kept")
    (tmp_path / "kept").rmdir()
    (tmp_path / "kept").write_text("A file is in the way.")
    fitted, (warning,) = after_dropping("anthropic", OLD, store)
    assert "read_result" not in str(fitted) and "no Store kept" in warning


def test_note_for_an_old_result_is_not_cut_or_stored_again():
    store = Store()
    fitted, _ = after_dropping("anthropic", OLD, store)
    assert fit_messages("anthropic", fitted, {"tokens": 20}, spill=store) == fitted
