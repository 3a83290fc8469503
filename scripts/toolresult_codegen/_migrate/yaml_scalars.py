"""Spell a scalar so that it reads the same under YAML 1.1 and 1.2."""

import json
import re
from typing import Any, NamedTuple

from toolresult_types._yaml import write

from .flow_text import reindented
from .layout import Node

_ENDS_PLAIN_TEXT_IN_BRACKETS = re.compile(r"[,?\[\]{}]|\A:")
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_BOOLEANS_THAT_PYYAML_LACKS = ("y", "Y", "n", "N")
BLOCK_STYLES = ("|", ">")


def spelled(value: Any, style: str, *, in_block: bool) -> str:
    """In the quotes that stood there, and without any if it reads the same in every YAML version."""
    if value is None or type(value) in (bool, int, float):
        return write(value).partition("\n")[0]
    text = str(value)
    if style == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    if style != '"' and _can_be_plain(text, in_block=in_block):
        return text
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


class BlockScalar(NamedTuple):
    header: str
    body: str


def block_scalar(value: Any, style: str, indent: str, newline: str) -> BlockScalar | None:
    """New text stays a block where the old text was one, unless it starts or ends with blanks."""
    if style not in BLOCK_STYLES or not isinstance(value, str):
        return None
    text = value.removesuffix("\n")
    lines = text.split("\n")
    if not text or text != text.strip() or not all(line.isprintable() for line in lines):
        return None
    header = style if len(lines) == 1 else "|"
    if text == value:
        header += "-"
    return BlockScalar(header, "".join(reindented(line + newline, "", indent) for line in lines))


def _can_be_plain(text: str, *, in_block: bool) -> bool:
    if not text.isprintable() or text in _BOOLEANS_THAT_PYYAML_LACKS:
        return False
    if not in_block and _ENDS_PLAIN_TEXT_IN_BRACKETS.search(text):
        return False
    return not write(text).startswith(("'", '"'))


def fits_in_brackets(node: Node) -> bool:
    if node.is_block or node.style in BLOCK_STYLES:
        return False
    return bool(node.style) or not _ENDS_PLAIN_TEXT_IN_BRACKETS.search(node.text)


def old_text(scalar: Node) -> str:
    """A block scalar that ended the file without a line break gets one, which is no part of its value."""
    if scalar.body and "-" not in scalar.text and not str(scalar.value).endswith("\n"):
        return scalar.text.replace("+", "") + "-"
    return scalar.text
