"""Importing, and whole commands, each in a new process."""

import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from .measure import best_seconds, duration, table

_LINES = 100_000


def _run(program: str, *arguments: object) -> str:
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def _import_seconds(module: str) -> float:
    code = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return float(_run("python", "-c", code))


def _row(job: str, rival: str, ours: float, theirs: float, target: int) -> list[str]:
    missed = "" if theirs / ours >= target else ", missed"
    return [job, duration(ours), f"{duration(theirs)} (`{rival}`)", f"{theirs / ours:.1f}x", f"{target}x{missed}"]


def report(schema: Path, sample: Path) -> str:
    imports = [(_import_seconds("toolresult"), _import_seconds("mcp_types")) for _ in range(9)]
    starts = best_seconds(
        {
            "ours": functools.partial(_run, "toolresult", "validate", sample),
            "stock": functools.partial(_run, "linkml-validate", "-s", schema, sample),
        },
        rounds=5,
    )
    rows = [
        _row("`import toolresult`", "import mcp_types", min(o for o, _ in imports), min(t for _, t in imports), 5),
        _row("`toolresult validate`, one small file", "linkml-validate", starts["ours"], starts["stock"], 12),
    ]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "results.jsonl")
        records = (
            {"content": [{"type": "text", "text": f"row {n}"}], "structuredContent": {"n": n}} for n in range(_LINES)
        )
        log.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        seconds = best_seconds({"": functools.partial(_run, "toolresult", "validate", log)}, rounds=2)[""]
    return "\n\n".join(
        [
            table(["Job", "toolresult", "Compared with", "Ratio", "Target"], rows),
            f"On {_LINES:,} lines, each with a text block and a small `structuredContent`, `toolresult validate`"
            f" checks {round(_LINES / seconds, -3):,.0f} records a second.",
        ]
    )
