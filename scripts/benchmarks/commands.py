"""Importing, and whole commands, each in a new process."""

import functools
import json
import tempfile
from pathlib import Path

from .measure import best_seconds, duration, run, table, times

_LINES = 100_000


def _import_seconds(module: str) -> float:
    code = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return float(run("python", "-c", code))


def _row(job: str, rival: str, ours: float, theirs: float) -> list[str]:
    return [job, duration(ours), f"{duration(theirs)} (`{rival}`)", times(theirs / ours)]


def report(schema: Path, sample: Path) -> str:
    imports = [(_import_seconds("toolresult"), _import_seconds("mcp_types")) for _ in range(9)]
    starts = best_seconds(
        {
            "ours": functools.partial(run, "toolresult", "validate", sample),
            "stock": functools.partial(run, "linkml-validate", "-s", schema, sample),
        },
        rounds=5,
    )
    rows = [
        _row("`import toolresult`", "import mcp_types", min(o for o, _ in imports), min(t for _, t in imports)),
        _row("`toolresult validate`, one small file", "linkml-validate", starts["ours"], starts["stock"]),
    ]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "results.jsonl")
        records = (
            {"content": [{"type": "text", "text": f"row {n}"}], "structuredContent": {"n": n}} for n in range(_LINES)
        )
        log.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        seconds = best_seconds({"": functools.partial(run, "toolresult", "validate", log)}, rounds=2)[""]
    return "\n\n".join(
        [
            table(["Job", "toolresult", "Compared with", "Ratio"], rows),
            f"On {_LINES:,} lines, each with a text block and a small `structuredContent`, `toolresult validate`"
            f" checks {round(_LINES / seconds, -3):,.0f} records a second.",
        ]
    )
