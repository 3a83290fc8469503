"""Make YAML text read as a new value. It keeps its comments, its key order, its quotes and its anchors."""

import dataclasses
import enum
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolresult_types._yaml import write

from .edits import OriginOf
from .flow_text import FlowWriter, continued, in_old_order, lines_of, reindented
from .layout import Entry, Lines, Node, comments_in
from .matching import Fingerprints, Match, matched
from .yaml_layout import YamlLayout, merged_nodes

_ENDS_PLAIN_TEXT_IN_BRACKETS = re.compile(r"[,?\[\]{}]|\A:")
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_BOOLEANS_THAT_PYYAML_LACKS = ("y", "Y", "n", "N")
_BLOCK_STYLES = ("|", ">")


def edited_yaml(text: str, old: Any, new: Any, origin_of: OriginOf) -> str:
    """`text` is one YAML document that reads as `old`. If `new` is no JSON, the result does not read as it."""
    fingerprints = Fingerprints()
    writer = _YamlWriter(text, fingerprints)
    content = text.removeprefix("\ufeff")
    byte_order_mark = text[: len(text) - len(content)]
    lacks_newline = not content.endswith(("\r", "\n"))
    if lacks_newline:
        content += writer.newline
    try:
        if fingerprints.same(old, new):
            return text
        layout = YamlLayout(content, old)
        writer.document(matched(layout.root, new, origin_of, fingerprints), layout, content[layout.end :])
    except RecursionError:
        return text
    result = "".join([byte_order_mark, content[: layout.start], *writer.parts])
    if lacks_newline and not writer.last_block_scalar:
        return result.removesuffix(writer.newline)
    return result


def _spelled(value: Any, style: str, *, in_block: bool) -> str:
    """In the quotes that stood there, and without any if it reads the same in every YAML version."""
    if value is None or type(value) in (bool, int, float):
        return write(value).partition("\n")[0]
    text = str(value)
    if style == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    if style != '"' and _can_be_plain(text, in_block=in_block):
        return text
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _can_be_plain(text: str, *, in_block: bool) -> bool:
    if not text.isprintable() or text in _BOOLEANS_THAT_PYYAML_LACKS:
        return False
    if not in_block and _ENDS_PLAIN_TEXT_IN_BRACKETS.search(text):
        return False
    return not write(text).startswith(("'", '"'))


def _fits_in_brackets(node: Node) -> bool:
    if node.is_block or node.style in _BLOCK_STYLES:
        return False
    return bool(node.style) or not _ENDS_PLAIN_TEXT_IN_BRACKETS.search(node.text)


class _Shape(enum.Enum):
    EMPTY = enum.auto()
    INLINE = enum.auto()
    BLOCK_LIST = enum.auto()
    BLOCK_MAPPING = enum.auto()

    @property
    def is_block(self) -> bool:
        return self in (_Shape.BLOCK_LIST, _Shape.BLOCK_MAPPING)


def _block_shape(value: Any) -> _Shape:
    return _Shape.BLOCK_LIST if isinstance(value, list) else _Shape.BLOCK_MAPPING


def _old_shape(node: Node) -> _Shape:
    if node.is_block:
        return _block_shape(node.value)
    if node.text or isinstance(node.value, dict | list):
        return _Shape.INLINE
    return _Shape.EMPTY


class _Form(NamedTuple):
    """How a value will be written. `text` is that of a scalar or an alias, and `node` has the old text."""

    shape: _Shape
    node: Node | None = None
    text: str | None = None
    anchor: str = ""
    tag: str = ""

    @property
    def properties(self) -> list[str]:
        anchor = f"&{self.anchor}" if self.anchor else ""
        return [word for word in (anchor, self.tag) if word]


class _YamlWriter(FlowWriter):
    def __init__(self, text: str, fingerprints: Fingerprints) -> None:
        super().__init__(text, fingerprints)
        self.last_block_scalar: tuple[str, str] | None = None
        """Its header and its indentation, as long as a line that follows could be taken for a part of it."""
        self._list_step = ""
        self._is_behind_dash = False
        self._anchored: dict[str, tuple[Node, Any]] = {}
        """The old node and the new value of each anchor that has been written."""
        self._written: set[Node] = set()

    def document(self, root: Match, layout: YamlLayout, rest: str) -> None:
        self.step = " " * layout.steps.get(dict, 2)
        self._list_step = " " * layout.steps.get(list, 0)
        old = layout.root.node
        form = self._form(root, in_block=old.is_block)
        if form.shape.is_block:
            indent = old.entries[0].node.indent
            self.write_lines([*root.above, comments_in(root.comment)], indent)
            self._block_collection(root, form.node, indent)
            self.write_lines([*root.below, Lines(rest, indent)], indent)
            return
        self._inline(root, self._form(root, in_block=False), "", is_spread=False)
        line_end, *lines = lines_of(self.newline + rest if old.is_block else rest) or [self.newline]
        self.parts.append(line_end)
        self.write_lines([*root.above, comments_in(root.comment), *root.below], "")
        self.parts += lines

    def _form(self, match: Match, *, in_block: bool) -> _Form:
        node = match.node.resolved if match.node else None
        anchor = ""
        if node and node.anchor:
            is_alias = node is not match.node or node in self._written
            if is_alias and self._has_anchor(node, match.value) and not match.holds_comments:
                return _Form(_Shape.INLINE, text=f"*{node.anchor}")
            if node not in self._written and (not is_alias or self.fingerprints.same(node.value, match.value)):
                anchor = node.anchor
            elif node not in self._written and isinstance(match.value, dict | list):
                anchor = node.anchor
        tag = node.tag if node else ""
        if isinstance(match.value, dict | list):
            shape = _block_shape(match.value) if in_block and self._is_block(match, node) else _Shape.INLINE
            return _Form(shape, node, None, anchor, tag)
        if node and self.fingerprints.same(node.value, match.value) and self._can_keep(node, match, in_block=in_block):
            return _Form(_old_shape(node), node, node.text, anchor, tag)
        text = _spelled(match.value, node.style if node else "", in_block=in_block)
        return _Form(_Shape.INLINE, dataclasses.replace(node, body="") if node and not anchor else node, text, anchor)

    def _has_anchor(self, node: Node, value: Any) -> bool:
        owner, anchored_value = self._anchored.get(node.anchor, (None, None))
        return owner is node and self.fingerprints.same(anchored_value, value)

    def _can_keep(self, scalar: Node, match: Match, *, in_block: bool) -> bool:
        if in_block:
            return True
        if not scalar.text:
            return match.key is not None
        return _fits_in_brackets(scalar) or (match.source is not None and self._stood_in_brackets(match.source))

    def _stood_in_brackets(self, entry: Entry) -> bool:
        return not entry.in_block and not entry.node.target

    def _is_block(self, match: Match, node: Node | None) -> bool:
        if not match.children:
            return False
        if node and (node.entries or _has_comments(node)):
            return node.is_block
        if node:
            return any(child.children or child.above or child.comment for child in match.children)
        first = match.children[0]
        is_wrapped = len(match.children) == 1 and first.key is None and first.source is match.place
        if is_wrapped and first.node:
            return not _fits_in_brackets(first.node) or len(lines_of(first.node.text)) > 1
        return True

    def keeps_gap(self, match: Match, *, in_block: bool) -> bool:
        if not match.place or not super().keeps_gap(match, in_block=in_block):
            return False
        form = self._form(match, in_block=in_block)
        old = match.place.node
        if (form.shape, form.anchor, form.tag) != (_old_shape(old), old.anchor, old.tag):
            return False
        # Only behind a dash may a block start on the same line, and `? key` may have its colon on the next.
        if match.key is not None and form.shape is not _Shape.EMPTY:
            return match.place.gap.lstrip(" \t").startswith(":")
        return match.key is None or not in_block or match.place.gap.lstrip(" \t").startswith(":")

    def _head(self, match: Match, indent: str, *, in_block: bool) -> tuple[_Form, bool]:
        """Writes all that comes before the value, and tells whether that is the old text."""
        form = self._form(match, in_block=in_block)
        is_kept = self.keeps_gap(match, in_block=in_block)
        indicator = "-" if in_block else ""
        if match.key is not None:
            self.parts.append(self._key(match, match.key, in_block=in_block))
            indicator = ":"
        if is_kept and match.place:
            gap = match.place.gap
            self.parts.append(continued(gap + ".", match.place.node.indent, indent)[:-1])
        else:
            words = [indicator] if indicator else []
            words += form.properties
            if form.shape is _Shape.INLINE or not in_block:
                words.append("")
            self.parts.append(" ".join(words))
        if form.anchor and form.node:
            self._anchored[form.anchor] = form.node, match.value
            self._written.add(form.node)
        return form, is_kept

    def _key(self, match: Match, key: str, *, in_block: bool) -> str:
        old = match.place.key if match.place else None
        if old is None:
            return _spelled(key, "", in_block=in_block)
        is_usable = len(lines_of(old.text)) == 1 and (in_block or _fits_in_brackets(old))
        if old.target:
            is_usable = self._has_anchor(old.target, key)
        if old.value != key or not is_usable:
            return _spelled(key, old.style, in_block=in_block)
        if old.anchor:
            self._anchored[old.anchor] = old, key
        return old.text

    def flow_entry(self, match: Match, indent: str, *, is_spread: bool) -> None:
        form, _ = self._head(match, indent, in_block=False)
        self._inline(match, form, indent, is_spread=False)

    def _inline(self, match: Match, form: _Form, indent: str, *, is_spread: bool) -> None:
        if form.text is None:
            self.flow_collection(match, form.node, indent, is_spread=is_spread)
        else:
            self.parts.append(continued(form.text, form.node.indent if form.node else indent, indent))

    def _block_collection(self, match: Match, node: Node | None, indent: str) -> None:
        is_spaced = node is not None and len(node.entries) > 1 and _is_blank(node.entries[-1].above)
        for index, child in enumerate(self.entries_of(match, node)):
            if index and is_spaced and child.place is None and child.key is None:
                self.write_lines([Lines(self.newline)], indent)
            self.write_lines(child.above + self.displaced_comments(child, in_block=True), indent)
            self._start_line(indent)
            self._block_entry(child, indent)
            self.write_lines(child.below, indent)

    def _block_entry(self, match: Match, indent: str) -> None:
        form, is_kept = self._head(match, indent, in_block=True)
        if not form.shape.is_block:
            self._inline(match, form, indent, is_spread=False)
            self.end_line(match)
            if form.node and form.node.style in _BLOCK_STYLES and form.text == form.node.text:
                self._block_scalar(form.node, indent)
            return
        old = match.place
        if is_kept and old:
            inner = indent + old.node.entries[0].node.indent.removeprefix(old.node.indent)
            is_compact = not old.newline
        elif match.key is None:
            inner = indent + "  "
            is_compact = not form.properties
        else:
            inner = indent + (self._list_step if form.shape is _Shape.BLOCK_LIST else self.step)
            is_compact = False
        _pass_comment_on(match)
        if is_compact and not is_kept:
            self.parts.append(" ")
        if is_compact and "#" not in match.comment:
            self._is_behind_dash = True
        else:
            self.end_line(match)
        self._block_collection(match, form.node, inner)

    def _block_scalar(self, node: Node, indent: str) -> None:
        if node.body and not node.value.endswith("\n") and "-" not in node.text:
            # It ended the file without a line break, which it has now.
            self.parts[self._header_index()] = node.text.replace("+", "") + "-"
        self.parts += [reindented(line, node.indent, indent) for line in lines_of(node.body)]
        self.last_block_scalar = node.text, indent

    def _header_index(self) -> int:
        return -3 if self.parts[-2] == " " else -2

    def _start_line(self, indent: str) -> None:
        if not self._is_behind_dash:
            self.parts.append(indent)
        self._is_behind_dash = False
        self.last_block_scalar = None

    def write_line(self, line: str) -> None:
        if self._is_behind_dash:
            line = line.lstrip(" \t") if line.strip() else ""
            self._is_behind_dash = not line
        elif self.last_block_scalar:
            line = self._outside_block_scalar(line, *self.last_block_scalar)
        self.parts.append(line)

    def _outside_block_scalar(self, line: str, header: str, indent: str) -> str:
        content = line.lstrip(" \t")
        if content.strip():
            self.last_block_scalar = None
        elif "+" in header:
            return ""
        margin = line[: len(line) - len(content)]
        if len(margin) > len(indent) or "\t" in margin:
            return indent + content if content.strip() else content
        return line

    def entries_of(self, match: Match, node: Node | None) -> Iterator[Match]:
        """`<<` is looked at when its turn comes, since its anchor may be in an earlier entry."""
        children = in_old_order(match, node)
        merges = [entry for entry in node.entries if entry.is_merge] if node else []
        if not node or not merges:
            yield from children
            return
        positions: dict[Entry | None, int] = {entry: index for index, entry in enumerate(node.entries)}
        merge = merges[0]
        count_before = sum(positions.get(child.place, len(positions)) < positions[merge] for child in children)
        yield from children[:count_before]
        merged = self._merged(merge)
        rest = children[count_before:]
        if merged is None or not merged.keys() <= match.value.keys():
            if rest:
                rest[0].above[:0] = [merge.above, comments_in(merge.comment), merge.below]
            yield from rest
            return
        yield self._unchanged(merge)
        for child in rest:
            is_merged = child.key in merged and self.fingerprints.same(merged[child.key], child.value)
            if child.place in positions or not is_merged or child.has_comments or child.holds_comments:
                yield child

    def _merged(self, merge: Entry) -> dict[str | None, Any] | None:
        """What `<<` gives in the new text, or None if an anchor that it needs is gone."""
        merged: dict[str | None, Any] = {}
        for node in merged_nodes(merge):
            value = node.value
            if node.target:
                owner, value = self._anchored.get(node.target.anchor, (None, None))
                if owner is not node.target:
                    return None
            merged = value | merged
        return merged

    def _unchanged(self, entry: Entry) -> Match:
        node = entry.node
        value = node.value
        if node.target and entry.is_merge or (node.target and entry.parent and entry.parent.is_merge):
            value = self._anchored.get(node.resolved.anchor, (None, value))[1]
        key = entry.key.value if entry.key else None
        children = [self._unchanged(child) for child in node.resolved.entries if not child.is_merge]
        return Match(value, key, entry, entry, children, [entry.above], entry.comment, [entry.below])


def _has_comments(node: Node) -> bool:
    return node.brackets is not None and "#" in node.brackets.comment + node.brackets.last_lines.text


def _is_blank(lines: Lines) -> bool:
    return lines.text.isspace()


def _pass_comment_on(match: Match) -> None:
    """The comment behind a value that is now wrapped in a block stays behind that value."""
    if not match.place or match.place.node.is_block:
        return
    for child in match.children:
        if child.source is match.place and not child.comment:
            child.comment, match.comment = match.comment, ""
