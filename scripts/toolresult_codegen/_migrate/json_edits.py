"""Make edits in JSON text, which keeps its layout and the spelling of its numbers."""

import json
import re
from collections.abc import Iterator

from toolresult_files.positions import JsonSource, Piece

from .edits import AddKey, Constant, Edit, MakeList, RenameKey, Replace, Splice, spliced

_LINE_BREAK_AND_INDENT = re.compile(r"\r?\n[ \t]*\Z")


def edited_json(text: str, edits: list[Edit]) -> str:
    source = JsonSource(Piece(text))
    splices = []
    filled = set()
    for edit in edits:
        key, value = source.nodes_at(map(str, edit.path))
        match edit:
            case RenameKey():
                splices.append(Splice(key, source.end_of(key), _written(edit.key)))
            case Replace():
                splices.append(Splice(value, source.end_of(value), _written(edit.value)))
            case MakeList():
                splices += _brackets(value, source.end_of(value))
            case AddKey():
                splices.append(_addition(text, source, value, edit, is_first=value not in filled))
                filled.add(value)
    return spliced(text, splices)


def _written(value: Constant) -> str:
    return json.dumps(value, ensure_ascii=False)


def _brackets(start: int, end: int) -> Iterator[Splice]:
    yield Splice(start, start, "[")
    yield Splice(end, end, "]")


def _addition(text: str, source: JsonSource, start: int, edit: AddKey, *, is_first: bool) -> Splice:
    """Behind the object's last member, and on a line of its own if that member is."""
    member = f"{_written(edit.key)}: {_written(edit.value)}"
    members = source.children_of(start).values()
    if not members:
        return Splice(start + 1, start + 1, member if is_first else f", {member}")
    last_key, last_value = max(members)
    line_break = _LINE_BREAK_AND_INDENT.search(text, start, last_key)
    end = source.end_of(last_value)
    return Splice(end, end, f",{line_break[0] if line_break else ' '}{member}")
