"""Counting tokens."""

import base64
import json
from random import Random

import pytest

from cuts import LOG, ROWS
from toolresult import estimate_tokens


@pytest.mark.parametrize(
    ("text", "by_o200k"),
    [
        (json.dumps(ROWS[:200]), 3801),
        ("\n".join(LOG[:200]), 2399),
        (base64.b64encode(Random(0).randbytes(3000)).decode(), 2728),
    ],
    ids=["rows", "log", "base64"],
)
def test_estimate_is_near_the_tokenizers_count(text, by_o200k):
    assert 0.8 < estimate_tokens(text) / by_o200k < 1.3
