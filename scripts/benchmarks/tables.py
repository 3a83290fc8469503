"""`toolresult validate -s --complete` on two tables, beside `linkml-validate` and `frictionless validate`."""

import csv
import functools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .measure import best_seconds, duration, path_of, run, table, times

_SCHEMA = Path(__file__).with_name("harvest.yaml")
_ROWS = 100_000
_ROWS_A_TREE = 100
_GRADES = ["extra", "first", "second"]
_TREE_FIELDS = [{"name": "id", "type": "string"}, {"name": "variety", "constraints": {"required": True}}]
_HARVEST_FIELDS: list[dict[str, object]] = [
    {"name": "id", "type": "string"},
    {"name": "tree", "type": "string", "constraints": {"required": True}},
    {"name": "picked", "type": "date"},
    {"name": "crates", "type": "integer", "constraints": {"minimum": 0}},
    {"name": "kilograms", "type": "number", "constraints": {"minimum": 0}},
    {"name": "grade", "type": "string", "constraints": {"enum": _GRADES}},
    {"name": "picker", "type": "string", "constraints": {"pattern": "[A-Z].*"}},
]
_REFERENCE = {"fields": "tree", "reference": {"resource": "trees", "fields": "id"}}
_PACKAGE = {
    "resources": [
        {"name": "trees", "path": "trees.csv", "schema": {"fields": _TREE_FIELDS, "primaryKey": "id"}},
        {
            "name": "harvests",
            "path": "harvests.csv",
            "schema": {"fields": _HARVEST_FIELDS, "primaryKey": "id", "foreignKeys": [_REFERENCE]},
        },
    ]
}
_PEAK_OF_A_COMMAND = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _write_table(path: Path, header: list[str], rows: Iterable[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)


def _harvest(number: int, tree_count: int) -> list[object]:
    picked = f"2025-09-{1 + number % 28:02}"
    tree = f"T:{number * 7 % tree_count}"
    return [f"H:{number}", tree, picked, number % 40, number % 900 / 4, _GRADES[number % 3], f"Picker {number % 50}"]


def _write_dataset(folder: Path, row_count: int) -> None:
    tree_count = row_count // _ROWS_A_TREE
    _write_table(folder / "trees.csv", ["id", "variety"], ([f"T:{number}", "Cox"] for number in range(tree_count)))
    header = [str(field["name"]) for field in _HARVEST_FIELDS]
    _write_table(folder / "harvests.csv", header, (_harvest(number, tree_count) for number in range(row_count)))
    (folder / "datapackage.json").write_text(json.dumps(_PACKAGE), encoding="utf-8")


def _our_arguments(folder: Path) -> list[str]:
    """The table that refers comes first, which is the harder order."""
    return ["validate", "-s", str(_SCHEMA), "--complete", str(folder / "harvests.csv"), str(folder / "trees.csv")]


def _seconds_and_megabytes(folder: Path) -> tuple[float, float]:
    command = [sys.executable, "-c", _PEAK_OF_A_COMMAND, path_of("toolresult"), *_our_arguments(folder)]
    seconds, kilobytes = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return float(seconds), int(kilobytes) / 1000


def report() -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_dataset(folder, _ROWS)
        jobs = {
            "toolresult validate": functools.partial(run, "toolresult", *_our_arguments(folder)),
            "linkml-validate": functools.partial(
                run, "linkml-validate", "-s", _SCHEMA, "-C", "Harvest", folder / "harvests.csv"
            ),
            "frictionless validate": functools.partial(run, "frictionless", "validate", folder / "datapackage.json"),
        }
        seconds = best_seconds(jobs, rounds=3)
        _write_dataset(folder, 10 * _ROWS)
        large_seconds, megabytes = _seconds_and_megabytes(folder)
    ours = seconds["toolresult validate"]
    rows = [[f"`{command}`", duration(taken), times(taken / ours)] for command, taken in seconds.items()]
    large = f"A million rows take us {duration(large_seconds)}, and {megabytes:.0f} MB at the peak."
    return f"{table([f'{_ROWS:,} rows', 'Time', 'Over ours'], rows)}\n\n{large}"
