"""The differences from MCP that we chose."""

from pathlib import Path
from typing import NamedTuple

import yaml


class Difference(NamedTuple):
    subject: str
    here: str
    in_mcp: str
    lacks: tuple[str, ...] = ()


def chosen_differences() -> list[Difference]:
    entries = yaml.safe_load(Path(__file__).with_name("differences.yaml").read_bytes())
    return [Difference(**entry) for entry in entries]


def without_chosen(lacks: list[str]) -> list[str]:
    chosen = {lack for difference in chosen_differences() for lack in difference.lacks}
    return [lack for lack in lacks if lack not in chosen]
