"""How near `estimate_tokens` comes to o200k, on texts that it was not fitted to, and how quickly."""

import statistics
import warnings
from typing import Any

import tiktoken

from toolresult import DeliveryWarning, Store, estimate_tokens, fit_messages, to_messages

from .measure import best_seconds, duration, table, times
from .texts import texts

_TURNS = 200
_TEXTS_IN_A_RESULT = 2


def _spread(estimates: list[float], counts: list[int]) -> str:
    ratios = [estimate / count for estimate, count in zip(estimates, counts, strict=True)]
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def _row(kind: str, samples: list[str]) -> list[str]:
    encode = tiktoken.get_encoding("o200k_base").encode_ordinary
    counts = [len(encode(text)) for text in samples]
    jobs = {"ours": lambda: list(map(estimate_tokens, samples)), "theirs": lambda: list(map(encode, samples))}
    ours, theirs = best_seconds(jobs, rounds=5).values()
    estimated = _spread([estimate_tokens(text) for text in samples], counts)
    by_length = _spread([len(text) / 4 for text in samples], counts)
    return [kind, str(len(samples)), estimated, by_length, times(theirs / ours)]


def _conversation(results: list[str]) -> list[Any]:
    messages: list[Any] = [{"role": "user", "content": "Go."}]
    for number, result in enumerate(results):
        call = {"type": "tool_use", "id": f"c{number}", "name": "read", "input": {}}
        messages.append({"role": "assistant", "content": [call]})
        messages += to_messages("anthropic", [(f"c{number}", "read", result)])
    return messages


def _fitting_again(samples: list[str]) -> str:
    results = ["\n".join(samples[turn : turn + _TEXTS_IN_A_RESULT]) for turn in range(_TURNS)]
    messages = _conversation(results)
    store = Store()
    encode = tiktoken.get_encoding("o200k_base").encode_ordinary
    jobs = {
        "ours": lambda: fit_messages("anthropic", messages, {"total_tokens": 100_000}, spill=store),
        "theirs": lambda: list(map(encode, results)),
    }
    with warnings.catch_warnings(action="ignore", category=DeliveryWarning):
        ours, theirs = best_seconds(jobs, rounds=5).values()
    return (
        f"Fitting {_TURNS} turns that it has seen to 100,000 `total_tokens` takes `fit_messages` {duration(ours)}.\n"
        f"Counting their results takes tiktoken {duration(theirs)}, or {theirs / ours:.0f} times as long."
    )


def report() -> str:
    by_kind = texts(for_fitting=False)
    rows = [_row(kind, samples) for kind, samples in by_kind.items()]
    header = ["Kind", "Texts", "`estimate_tokens`", "Four characters a token", "Speed over tiktoken"]
    all_samples = [text for samples in by_kind.values() for text in samples]
    return f"{table(header, rows)}\n\n{_fitting_again(all_samples)}"
