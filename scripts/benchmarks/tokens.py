"""How near `estimate_tokens` comes to o200k, on texts that it was not fitted to, and how quickly."""

import statistics

import tiktoken

from toolresult import estimate_tokens

from .measure import best_seconds, table
from .texts import texts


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
    return [kind, str(len(samples)), estimated, by_length, f"{theirs / ours:.1f}x"]


def report() -> str:
    rows = [_row(kind, samples) for kind, samples in texts(for_fitting=False).items()]
    return table(["Kind", "Texts", "`estimate_tokens`", "Four characters a token", "Speed over tiktoken"], rows)
