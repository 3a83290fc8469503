"""Generating from large schemas, with each command in a new process."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from .measure import best_seconds, duration, run, table

_STOCK = ("gen-python", "gen-json-schema", "gen-doc")


def _schema(size: int) -> dict[str, Any]:
    """Families of ten classes, each with shared slots, attributes of its own and a list of another family."""
    classes = {
        f"Class{n}": {
            "description": f"The class numbered {n}.",
            **({"is_a": f"Class{n - n % 10}"} if n % 10 else {"slots": ["label"]}),
            "attributes": {
                f"count{n}": {"range": "integer", "minimum_value": 0, "required": True},
                f"state{n}": {"range": "State"},
                f"items{n}": {"range": f"Class{(n + 11) % size}", "multivalued": True},
            },
        }
        for n in range(size)
    }
    return {
        "id": "https://example.org/large",
        "name": "large",
        "prefixes": {"linkml": "https://w3id.org/linkml/"},
        "imports": ["linkml:types"],
        "enums": {"State": {"permissible_values": {"open": None, "closed": None}}},
        "slots": {"label": {"range": "string", "pattern": "^[a-z]"}},
        "classes": classes,
    }


def _stock(schema: Path) -> None:
    for program in _STOCK:
        run(program, schema, *(["-d", schema.with_name("pages")] if program == "gen-doc" else []))


def report() -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = {size: Path(folder, f"{size}.yaml") for size in (200, 2000)}
        for size, path in paths.items():
            path.write_text(yaml.safe_dump(_schema(size), sort_keys=False), encoding="utf-8")
        jobs: dict[str, Callable[[], object]] = {
            f"`toolresult-gen`, {size:,} classes": functools.partial(run, "toolresult-gen", path, "-d", f"{path}.out")
            for size, path in paths.items()
        }
        jobs[f"{', '.join(f'`{name}`' for name in _STOCK)} together, 200 classes"] = functools.partial(
            _stock, paths[200]
        )
        seconds = best_seconds(jobs, rounds=1)
    return table(["Job", "Time"], ([job, duration(time)] for job, time in seconds.items()))
