"""`toolresult validate -s` beside `linkml-validate`, each in a new process."""

import functools
import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from .measure import best_seconds, duration, run, table, times

_SCHEMA = Path(__file__).with_name("people.yaml")


class _Case(NamedTuple):
    people: int
    suffix: str
    faults: int = 0
    rounds: int = 3


_CASES = [
    _Case(3, "yaml", rounds=9),
    _Case(5_000, "yaml"),
    _Case(5_000, "json"),
    _Case(50_000, "json"),
    _Case(50_000, "json", faults=20_000),
]
_LARGEST = _Case(500_000, "json", rounds=1)


def _person(number: int, is_faulty: bool) -> dict[str, Any]:
    return {
        "id": f"P:{number}",
        "name": f"Person number {number}",
        "nicknames": [f"Number {number}"],
        "email": f"person.number.{number}@example.org",
        "age": "unknown" if is_faulty else number % 90,
        "home": {"street": f"{number} Long Meadow Road", "city": "Northbridge", "postcode": f"NB{number % 99} 4AA"},
        "jobs": [{"employer": f"E:{number % 500}", "since": "2020-01-31", "ongoing": True}],
        "relatives": [{"person": f"P:{number // 2}", "kinship": "parent"}],
    }


def _written(case: _Case, folder: str) -> Path:
    register = {"people": [_person(number, number < case.faults) for number in range(case.people)]}
    text = json.dumps(register) if case.suffix == "json" else yaml.dump(register, Dumper=yaml.CSafeDumper)
    path = Path(folder, f"register.{case.suffix}")
    path.write_text(text, encoding="utf-8")
    return path


def _check(program: list[str], file: Path, case: _Case) -> None:
    printed = run(program[0], *program[1:], "-s", _SCHEMA, file, exit_code=1 if case.faults else 0)
    if case.faults and printed.count("\n") != case.faults:
        raise RuntimeError(f"{program[0]} did not report {case.faults} faults")


def _size(file: Path) -> str:
    size = file.stat().st_size
    return f"{size / 1e6:.3g} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _row(case: _Case, folder: str) -> list[str]:
    file = _written(case, folder)
    jobs = {"ours": functools.partial(_check, ["toolresult", "validate"], file, case)}
    if case != _LARGEST:
        jobs["stock"] = functools.partial(_check, ["linkml-validate"], file, case)
    seconds = best_seconds(jobs, rounds=case.rounds)
    name = f"{case.people:,} records in {case.suffix.upper()}, {_size(file)}"
    if case.faults:
        name += f", {case.faults:,} faults"
    if "stock" not in seconds:
        return [name, duration(seconds["ours"]), "not run", ""]
    return [name, duration(seconds["ours"]), duration(seconds["stock"]), times(seconds["stock"] / seconds["ours"])]


def report() -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = [_row(case, folder) for case in (*_CASES, _LARGEST)]
    return table(["File", "`toolresult validate -s`", "`linkml-validate`", "Ratio"], rows)
