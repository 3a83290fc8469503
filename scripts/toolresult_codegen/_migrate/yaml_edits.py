"""Make YAML text read as a new value. It keeps its comments, its key order, its quotes and its anchors."""

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from .flow_text import FlowWriter, continued, in_old_order, lines_of, reindented
from .layout import Entry, Lines, Node, comments_in
from .matching import Fingerprints, Match, matched
from .traces import OriginOf
from .yaml_layout import YamlLayout, merged_nodes
from .yaml_scalars import BLOCK_STYLES, block_scalar, fits_in_brackets, old_text, spelled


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
    body: str = ""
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
        self._written: set[Node] = set()
        """The nodes whose anchor has been written."""
        self._anchored: dict[Node, Any] = {}
        """The value that each of them has now."""

    def document(self, root: Match, layout: YamlLayout, rest: str) -> None:
        self.step = " " * layout.steps.get(dict, 2)
        self._list_step = " " * layout.steps.get(list, 0)
        old = layout.root.node
        form = self._form(root, in_block=old.is_block)
        if form.shape.is_block:
            indent = old.entries[0].node.indent
            self.write_lines([*root.above, comments_in(root.comment)], indent)
            self._block_collection(root, form.node, indent)
            self.write_lines([*root.below, Lines(rest)], "")
            return
        self._inline(root, self._form(root, in_block=False), "")
        line_end, *lines = lines_of(self.newline + rest if old.is_block else rest) or [self.newline]
        self.parts.append(line_end)
        self.write_lines([*root.above, comments_in(root.comment), *root.below], "")
        self.parts += lines

    def _form(self, match: Match, *, in_block: bool) -> _Form:
        """The first use of an anchor has its text. An alias whose value is no longer the same is written out."""
        node = match.node.resolved if match.node else None
        if node and self._has_anchor(node, match.value) and not match.holds_comments:
            return _Form(_Shape.INLINE, text=f"*{node.anchor}")
        anchor = node.anchor if node and node not in self._written else ""
        tag = node.tag if node else ""
        if isinstance(match.value, dict | list):
            shape = _block_shape(match.value) if in_block and _is_block(match, node) else _Shape.INLINE
            return _Form(shape, node, anchor=anchor, tag=tag)
        if node and self.fingerprints.same(node.value, match.value) and (in_block or _stays_in_brackets(match, node)):
            return _Form(_old_shape(node), node, old_text(node), node.body, anchor, tag)
        style = node.style if node else ""
        if in_block and node and (block := block_scalar(match.value, style, node.indent + self.step, self.newline)):
            return _Form(_Shape.INLINE, node, block.header, block.body, anchor)
        return _Form(_Shape.INLINE, node, spelled(match.value, style, in_block=in_block), anchor=anchor)

    def _has_anchor(self, node: Node, value: Any) -> bool:
        return node in self._anchored and self.fingerprints.same(self._anchored[node], value)

    def _note_anchor(self, form: _Form, value: Any) -> None:
        """Only once the value is complete, since no alias may stand within its own anchor."""
        if form.anchor and form.node:
            self._anchored[form.node] = value

    def displaced_comments(self, match: Match, *, in_block: bool) -> list[Lines]:
        if match.place and "#" in match.place.gap:
            form = self._form(match, in_block=in_block)
            if not _keeps_gap(match, form, in_block=in_block):
                return [comments_in(match.place.gap)]
        return []

    def _head(self, match: Match, indent: str, *, in_block: bool) -> tuple[_Form, bool]:
        """Writes all that comes before the value, and tells whether that is the old text."""
        form = self._form(match, in_block=in_block)
        is_kept = _keeps_gap(match, form, in_block=in_block)
        indicator = "-" if in_block else ""
        if match.key is not None:
            self.parts.append(self._key(match, match.key, in_block=in_block))
            indicator = ":"
        if is_kept and match.place:
            self.parts.append(continued(match.place.gap, match.place.node.indent, indent))
        else:
            words = [indicator] if indicator else []
            words += form.properties
            if form.shape is _Shape.INLINE or not in_block:
                words.append("")
            self.parts.append(" ".join(words))
        if form.anchor and form.node:
            self._written.add(form.node)
        return form, is_kept

    def _key(self, match: Match, key: str, *, in_block: bool) -> str:
        old = match.place.key if match.place else None
        if old is None:
            return spelled(key, "", in_block=in_block)
        is_usable = len(lines_of(old.text)) == 1 and (in_block or fits_in_brackets(old))
        if old.target:
            is_usable = self._has_anchor(old.target, key)
        if old.value != key or not is_usable or old in self._written:
            return spelled(key, old.style, in_block=in_block)
        if old.anchor:
            self._written.add(old)
            self._anchored[old] = key
        return old.text

    def flow_entry(self, match: Match, indent: str, *, is_spread: bool) -> None:
        form, _ = self._head(match, indent, in_block=False)
        self._inline(match, form, indent)

    def _inline(self, match: Match, form: _Form, indent: str) -> None:
        if form.text is None:
            self.flow_collection(match, form.node, indent, is_spread=False)
        else:
            self.parts.append(continued(form.text, form.node.indent if form.node else indent, indent))
        self._note_anchor(form, match.value)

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
            self._inline(match, form, indent)
            self.end_line(match)
            if form.node and form.text and form.text.startswith(BLOCK_STYLES):
                self.parts += [reindented(line, form.node.indent, indent) for line in lines_of(form.body)]
                self.last_block_scalar = form.text, indent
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
        self._note_anchor(form, match.value)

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
        merge = next((entry for entry in node.entries if entry.is_merge), None) if node else None
        if not node or not merge:
            yield from children
            return
        earlier = set(node.entries[: node.entries.index(merge)])
        yield from (child for child in children if child.place in earlier)
        later = [child for child in children if child.place not in earlier]
        if not merge.node.target and isinstance(merge.node.value, dict):
            inner = [child for child in later if child.place and child.place.parent is merge]
            yield _carried(merge, {child.key: child.value for child in inner}, inner)
            yield from (child for child in later if not child.place or child.place.parent is not merge)
            return
        merged = self._merged(merge)
        if merged is None or not merged.keys() <= match.value.keys():
            for first in later[:1]:
                first.above[:0] = [merge.above, comments_in(merge.comment), merge.below]
            yield from later
            return
        yield self._with_new_values(merge)
        own = set(node.entries)
        for child in later:
            is_merged = child.key in merged and self.fingerprints.same(merged[child.key], child.value)
            if child.place in own or not is_merged or child.has_comments or child.holds_comments:
                yield child

    def _merged(self, merge: Entry) -> dict[str | None, Any] | None:
        """What the aliases behind `<<` give in the new text, or None if one of them cannot be used."""
        if merge.node.target and isinstance(merge.node.target.value, list):
            return None
        merged: dict[str | None, Any] = {}
        for node in merged_nodes(merge):
            if node.target is None or node.target not in self._anchored:
                return None
            merged = self._anchored[node.target] | merged
        return merged

    def _with_new_values(self, entry: Entry) -> Match:
        """For an alias, or a list of them."""
        if entry.node.target:
            return _carried(entry, self._anchored[entry.node.target], [])
        items = [self._with_new_values(item) for item in entry.node.entries]
        return _carried(entry, [item.value for item in items], items)


def _carried(entry: Entry, value: Any, children: list[Match]) -> Match:
    """For an entry that is in the text and not in the data."""
    key = entry.key.value if entry.key else None
    return Match(value, key, entry, entry, children, [entry.above], entry.comment, [entry.below])


def _keeps_gap(match: Match, form: _Form, *, in_block: bool) -> bool:
    """Whether the old text between the key and the value still fits."""
    old = match.place
    if old is None or old.in_block != in_block or (old.key is None) != (match.key is None):
        return False
    if (form.shape, form.anchor, form.tag) != (_old_shape(old.node), old.node.anchor, old.node.tag):
        return False
    # The `?` before a key is not kept, so its colon cannot stay on another line.
    return old.key is None or old.gap.lstrip(" \t").startswith(":")


def _stays_in_brackets(match: Match, scalar: Node) -> bool:
    if not scalar.text:
        return match.key is not None
    stood_in_brackets = match.source is not None and match.source.node is scalar and not match.source.in_block
    return stood_in_brackets or fits_in_brackets(scalar)


def _is_block(match: Match, old: Node | None) -> bool:
    if not match.children:
        return False
    if old and (old.entries or _has_comments(old)):
        return old.is_block
    if old:
        return any(child.children or child.has_comments for child in match.children)
    first = match.children[0]
    is_wrapped = len(match.children) == 1 and first.key is None and first.source is match.place
    if is_wrapped and first.node:
        return not fits_in_brackets(first.node) or len(lines_of(first.node.text)) > 1
    return True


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
