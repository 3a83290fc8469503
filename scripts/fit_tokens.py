"""Write the weights of `estimate_tokens`, fitted to o200k by least squares of the relative error."""

from pathlib import Path
from typing import Any

import numpy
import tiktoken

from benchmarks.texts import texts
from toolresult._fit import token_weights
from toolresult._fit.tokens import KINDS, pairs_in

_PAIRS = len(KINDS) ** 2
_HEAVIEST = 2.55  # A weight is one byte of hundredths.
# A pair that the texts hardly have stays near one token.
_PULL_TOWARDS_ONE = 0.002
_ROUNDS = 3000
_HEADER = '''"""The hundredths of a token that a character adds: a row for the kind before it, and a column for its own.

scripts/fit_tokens.py writes this file.
"""

# fmt: off
WEIGHTS = [
'''


def _pairs_a_token() -> Any:
    """A row for each text."""
    tokenizer = tiktoken.get_encoding("o200k_base")
    rows = []
    for of_one_kind in texts(for_fitting=True).values():
        for text in of_one_kind:
            counts = numpy.bincount(list(pairs_in(text)), minlength=_PAIRS)
            rows.append(counts / len(tokenizer.encode_ordinary(text)))
    return numpy.array(rows)


def _fitted(rows: Any) -> Any:
    """One weight at a time, so that each can be kept within its bounds."""
    products = rows.T @ rows + _PULL_TOWARDS_ONE * numpy.eye(_PAIRS)
    goals = rows.sum(axis=0) + _PULL_TOWARDS_ONE
    weights = numpy.ones(_PAIRS)
    for _ in range(_ROUNDS):
        for pair in range(_PAIRS):
            step = (goals[pair] - products[pair] @ weights) / products[pair, pair]
            weights[pair] = min(max(weights[pair] + step, 0), _HEAVIEST)
    return weights


def main() -> None:
    source = _HEADER
    for kind, weights in zip(KINDS, _fitted(_pairs_a_token()).reshape(len(KINDS), -1), strict=True):
        cells = ",".join(f"{round(100 * weight):3}" for weight in weights)
        source += f"    [{cells}],  # {kind}\n"
    Path(token_weights.__file__).write_text(f"{source}]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
