"""Find for each part of a new value the old text that it is written with, and the comments that go with it."""

import collections
import dataclasses
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from .layout import Entry, Lines, Node, comments_in
from .traces import OriginOf, Steps


class Fingerprints:
    """Gives equal values the same number, and looks at each list or mapping once. True, 1 and 1.0 differ."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._seen: dict[int, tuple[int, Any]] = {}

    def of(self, value: Any) -> int:
        if not isinstance(value, dict | list):
            return self._number((type(value).__name__, repr(value)))
        if id(value) not in self._seen:
            parts = []
            for step, item in _items(value):
                parts.append((step, self.of(item)))
            # The value is held so that no other gets its id.
            self._seen[id(value)] = self._number((isinstance(value, dict), frozenset(parts))), value
        return self._seen[id(value)][0]

    def same(self, one: Any, other: Any) -> bool:
        return self.of(one) == self.of(other)

    def _number(self, content: Hashable) -> int:
        return self._numbers.setdefault(content, len(self._numbers))


@dataclasses.dataclass(eq=False, slots=True)
class Match:
    """A part of the new value."""

    value: Any
    key: str | None = None
    place: Entry | None = None
    """The old entry that it succeeds."""
    source: Entry | None = None
    """The old entry that has its value. The two differ where a value was wrapped or unwrapped."""
    children: "list[Match]" = dataclasses.field(default_factory=list)
    above: list[Lines] = dataclasses.field(default_factory=list)
    comment: str = ""
    below: list[Lines] = dataclasses.field(default_factory=list)

    @property
    def node(self) -> Node | None:
        """The old text of the value, unless it was of another kind."""
        if self.source and _kind(self.source.node.value) is _kind(self.value):
            return self.source.node
        return None

    @property
    def has_comments(self) -> bool:
        return "#" in self.comment or any(lines.has_comment for lines in self.above + self.below)

    @property
    def holds_comments(self) -> bool:
        return any(inner.has_comments for inner in _descendants(self)[1:])


def matched(root: Entry, new: Any, origin_of: OriginOf, fingerprints: Fingerprints) -> Match:
    match = Match(new, place=root, source=root)
    _Matcher(root, origin_of, fingerprints).fill(match)
    _hand_out_comments(match)
    return match


def _items(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)


def _kind(value: Any) -> type | None:
    if isinstance(value, dict):
        return dict
    if isinstance(value, list):
        return list
    return None


def _descendants(match: Match) -> list[Match]:
    """The match and all within it, in the order of the data."""
    found = []
    waiting = [match]
    while waiting:
        found.append(waiting.pop())
        waiting += reversed(found[-1].children)
    return found


def _entries_within(outer: Entry) -> Iterator[Entry]:
    for entry in outer.node.entries:
        yield entry
        yield from _entries_within(entry)


def _name(entry: Entry) -> Any:
    return entry.key.value if entry.key else None


class _Matcher:
    def __init__(self, root: Entry, origin_of: OriginOf, fingerprints: Fingerprints) -> None:
        self._root = root
        self._origin_of = origin_of
        self._fingerprints = fingerprints
        self._used: set[Entry | None] = set()
        self._unmatched: collections.deque[tuple[Match, Steps]] = collections.deque()

    def fill(self, root: Match) -> None:
        """What is not found near its old place is looked for in all that went from elsewhere."""
        root.source = self._origin(()) or self._root
        self._descend(root, ())
        if not self._unmatched:
            return
        gone = collections.defaultdict[Hashable, collections.deque[Entry]](collections.deque)
        for entry in _entries_within(self._root):
            if entry not in self._used:
                gone[self._identity(_name(entry), entry.node.value)].append(entry)
        while self._unmatched:
            match, path = self._unmatched.popleft()
            candidates = gone[self._identity(match.key, match.value)]
            while candidates and candidates[0] in self._used:
                candidates.popleft()
            if candidates:
                match.source = candidates.popleft()
                match.place = match.place or match.source
            self._descend(match, path)

    def _identity(self, key: str | None, value: Any) -> Hashable:
        """A scalar under another key in another place is equal by chance."""
        if _kind(value) and value:
            return self._fingerprints.of(value)
        return key, self._fingerprints.of(value)

    def _origin(self, path: Steps) -> Entry | None:
        old_path = self._origin_of(path)
        if old_path is None:
            return None
        entry = self._root
        for step in old_path:
            if step not in entry.node.resolved.members:
                return None
            entry = entry.node.resolved.members[step]
        return entry

    def _descend(self, match: Match, path: Steps) -> None:
        self._unwrap(match)
        self._used.update((match.place, match.source))
        if not _kind(match.value):
            return
        for step, value in _items(match.value):
            key = str(step) if isinstance(match.value, dict) else None
            match.children.append(Match(value, key, source=self._origin((*path, step))))
        source = match.source
        if source:
            self._pair(match, source)
        for (step, _), child in zip(_items(match.value), match.children, strict=True):
            if child.source is not source:
                child.place = child.place or child.source
            if child.source:
                self._descend(child, (*path, step))
            else:
                self._unmatched.append((child, (*path, step)))

    def _unwrap(self, match: Match) -> None:
        """Where a value took the place of the list or mapping that held it."""
        if not match.source or not match.source.node.resolved.entries:
            return
        old = match.source.node.resolved
        for entry in old.members.values():
            if self._fingerprints.same(entry.node.value, match.value):
                match.source = entry
                return
        if isinstance(old.value, list) and len(old.entries) == 1 and not match.node:
            item = old.entries[0].node.value
            if not isinstance(match.value, dict) or _shares_keys(item, match.value):
                match.source = old.entries[0]

    def _pair(self, match: Match, source: Entry) -> None:
        old = source.node.resolved
        children = match.children
        for child in children:
            if child.source is None and self._fingerprints.same(child.value, old.value):
                child.source = source
        if not match.node and len(children) == 1 and children[0].source is None:
            is_same_object = _shares_keys(old.value, children[0].value)
            if is_same_object or not old.members:
                children[0].source = source
        if any(child.source is source for child in children) and not self._keeps_entries(match, old):
            match.source = None
            return
        free = dict.fromkeys(old.members.values())
        for child in children:
            if child.source in free:
                child.place = child.source
                del free[child.source]
        if isinstance(old.value, dict) and isinstance(match.value, dict):
            _pair_by(children, free, lambda child: child.key, _name)
            _pair_with_ancestors(children, free)
            self._pair_renamed(children, free)
        else:
            self._pair_items(children, free, old)

    def _keeps_entries(self, match: Match, old: Node) -> bool:
        """True where a collection was copied into itself, and not wrapped."""
        return bool(match.node) and sum(child.key in old.members for child in match.children) > 1

    def _pair_renamed(self, children: list[Match], free: dict[Entry, None]) -> None:
        def content(value: Any) -> int:
            is_list_of_one = isinstance(value, list) and len(value) == 1
            return self._fingerprints.of(value[0] if is_list_of_one else value)

        new = [child for child in children if child.source is None]
        _pair_by(new, free, lambda child: content(child.value), lambda entry: content(entry.node.value))
        self._pair_similar(new, free)

    def _pair_items(self, children: list[Match], free: dict[Entry, None], old: Node) -> None:
        number = self._fingerprints.of
        new = [child for child in children if child.source is None]
        _pair_by(new, free, lambda child: number(child.value), lambda entry: number(entry.node.value))
        self._pair_similar(new, free)
        # An item that changed follows the same item as before.
        entries = list(old.members.values())
        following = dict(zip([None, *entries], entries, strict=False))
        previous = None
        for child in children:
            entry = following.get(previous)
            if child.source is None and entry in free:
                child.place = child.source = entry
                del free[entry]
            previous = child.place or previous

    def _pair_similar(self, children: list[Match], free: dict[Entry, None]) -> None:
        """A collection that changed is known by a member, such as an id, that no other has."""
        owners: dict[Hashable, Entry | None] = {}
        for entry in free:
            for mark in self._marks(entry.node.value):
                owners[mark] = None if mark in owners else entry
        for child in children:
            if child.source:
                continue
            votes = collections.Counter(owners.get(mark) for mark in self._marks(child.value))
            for owner, _ in votes.most_common():
                if owner in free:
                    child.place = child.source = owner
                    del free[owner]
                    break

    def _marks(self, value: Any) -> list[Hashable]:
        if isinstance(value, dict):
            return [(key, self._fingerprints.of(item)) for key, item in value.items()]
        return list(dict.fromkeys(self._fingerprints.of(item) for _, item in _items(value)))


def _shares_keys(one: Any, other: Any) -> bool:
    return isinstance(one, dict) and isinstance(other, dict) and not one.keys().isdisjoint(other)


def _pair_by(
    children: list[Match],
    free: dict[Entry, None],
    of_child: Callable[[Match], Hashable],
    of_entry: Callable[[Entry], Hashable],
) -> None:
    """Gives each child without a place the first free entry for which the two functions agree."""
    candidates = collections.defaultdict(list)
    for entry in reversed(free):
        candidates[of_entry(entry)].append(entry)
    for child in children:
        if child.place is None and (entries := candidates[of_child(child)]):
            child.place = entries.pop()
            child.source = child.source or child.place
            del free[child.place]


def _pair_with_ancestors(children: list[Match], free: dict[Entry, None]) -> None:
    """A value that was taken out of an entry that went takes the place of that entry."""
    for child in children:
        entry = child.source
        while child.place is None and entry:
            if entry in free:
                child.place = entry
                del free[entry]
            entry = entry.parent


def _hand_out_comments(root: Match) -> None:
    matches = _descendants(root)
    owners = _owners(matches)
    written = {match.node: match for match in reversed(matches)}
    for entry, match in owners.items():
        if entry and not entry.is_merge:
            _take_comments(match, entry, is_written=entry.node in written)
    for node, match in written.items():
        if node:
            _keep_headings(match, node, owners)


def _owners(matches: list[Match]) -> dict[Entry | None, Match]:
    """The comments of an old entry go to one match, and not to a copy of it or to an alias."""
    owners: dict[Entry | None, Match] = {matches[0].place: matches[0]}
    for match in matches:
        for child in match.children:
            if child.place and child.place.parent is match.source:
                owners.setdefault(child.place, child)
    for match in matches:
        owners.setdefault(match.place, match)
    # The entries around a value that stays may be gone, but their comments may be about that value.
    for match in matches:
        for first in (match.source, match.place and match.place.parent):
            entry = first
            while entry and entry not in owners:
                owners[entry] = match
                entry = entry.parent
    # Where a list becomes a dictionary, a member of each item lives on as its key.
    for item, match in list(owners.items()):
        if item and item.key is None and match.key is not None:
            for entry in item.node.entries:
                if entry.node.resolved.value == match.key:
                    owners.setdefault(entry, match)
    return owners


def _take_comments(match: Match, entry: Entry, *, is_written: bool) -> None:
    above = [entry.above]
    if entry is not match.place:
        above = [entry.above] if entry.above.has_comment else []
        above.append(comments_in(entry.gap))
    if entry is match.place or ("#" in entry.comment and "#" not in match.comment):
        match.comment = entry.comment
    else:
        above.append(comments_in(entry.comment))
    if entry.node.brackets and not is_written:
        above += [comments_in(entry.node.brackets.comment), comments_in(entry.node.brackets.last_lines.text)]
    match.above += above
    match.below.append(entry.below)


def _keep_headings(match: Match, node: Node, owners: dict[Entry | None, Match]) -> None:
    """A comment above an entry that went stays, since it may be about the entries that follow, too."""
    children = set(match.children)
    headings: list[Lines] = []
    for entry in node.entries:
        if entry.is_merge:
            continue
        if entry not in owners and entry.above.has_comment:
            headings.append(entry.above)
        elif owners.get(entry) in children:
            owners[entry].above[:0] = headings
            headings = []
    match.below[:0] = [lines._replace(indent=node.indent) for lines in headings]
