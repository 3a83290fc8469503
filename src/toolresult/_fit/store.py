"""Keep each text that was changed as it came, so that a model can read the rest."""

import contextlib
import os
import re
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

from .._apis import ApiName, api_named
from .._apis.api import ToolDefinition
from .._content.cache import Cache
from .._content.payload import well_formed
from .tokens import PAGE_TOKENS, is_within

if TYPE_CHECKING:
    from pathlib import Path

Spill = Callable[[str, str], object]

_ID = re.compile(r"r_[0-9a-f]{12}")
_ID_IN_A_NOTE = re.compile(rf'\(id="({_ID.pattern})"\) gives ')
_OFFSET = re.compile(r"[0-9]{1,18}")
_MOST_TEMPORARY_BYTES = 500_000_000
_PRIVATE_FOLDER = 0o700
_PRIVATE_FILE = 0o600

# The hashes of the pages that were given out, since a program may offer read_result under any name.
_PAGES: Cache[bool] = Cache(20_000)
# A conversation spills the same texts again on every turn.
_IDS: Cache[str] = Cache(20_000)


class Store:
    """Keeps the texts that were cut. Pass it as `spill`, and offer the model `tool(api)`, which `read_result` answers.

    With a `folder`, the texts stay there, and several processes can share them. Without one, the newest 500 MB are
    kept in a private temporary folder, which is removed with the store or at exit. Only their owner can read the
    folders and files that it creates.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        import tempfile
        from pathlib import Path

        self._is_temporary = folder is None
        self._temporary_bytes = 0
        if folder is None:
            folder = tempfile.mkdtemp(prefix="toolresult-")
            weakref.finalize(self, _remove, folder, os.getpid())
        self._folder = Path(folder).expanduser().absolute()
        _make_private_folder(self._folder)

    def __call__(self, text: str, call_id: str = "") -> str | None:
        """Keep a text, and give its id. None if it cannot be written."""
        text_id = _IDS.recall((len(text), hash(text)), lambda: _id_of(text))
        try:
            self._keep(text_id, text)
        except OSError:
            return None
        return text_id

    def tool(self, api: ApiName | str) -> dict[str, Any]:
        """The definition of `read_result`, as an item for that API's list of `tools`."""
        return api_named(api).tool(reader_definition())

    def read_result(self, id: str, find: str = "", offset: int = 0) -> str:
        """Read the whole text of a tool result that was shortened.

        Args:
            id: The id in the note on what was left out. It starts with r_.
            find: Plain text to look for, in any letter case. Only the rows or lines that hold it are given.
            offset: The character to start at. If there is more to read, the last line gives the next offset.
        """
        from .pages import matches, page

        text = self._read(str(id).strip())
        if text is None:
            return "[no result is stored under that id]"
        digits = str(offset or 0).removesuffix(".0")  # Models also send null, 12.0 and "12".
        if not _OFFSET.fullmatch(digits) or int(digits) >= max(len(text), 1):
            return f"[offset must be a whole number below {len(text)}, the length of this result]"
        if find:
            answer = matches(text, str(find), int(digits), self._where_the_rest_is(text))
        else:
            answer = page(text, int(digits))
        _PAGES.remember(hash(answer), True)
        return answer

    def _where_the_rest_is(self, text: str) -> str:
        """A result that was cut may be cut again or leave its conversation, and is then stored with its note."""
        note = _ID_IN_A_NOTE.search(text)
        if note is None or not holds(self, note[1]):
            return ""
        return f'[this text was cut before; search the earlier one with id="{note[1]}"]'

    def _read(self, text_id: str) -> str | None:
        if not is_id(text_id):
            return None
        try:
            return (self._folder / text_id).read_bytes().decode(errors="replace")
        except OSError:
            return None

    def _keep(self, text_id: str, text: str) -> None:
        try:
            os.utime(os.path.join(self._folder, text_id))
        except FileNotFoundError:
            self._write(text_id, well_formed(text).encode())

    def _write(self, text_id: str, raw: bytes) -> None:
        from toolresult_files.writing import write_atomically

        if self._is_temporary:
            self._free_space(len(raw))
        _make_private_folder(self._folder)  # Someone may have deleted it.
        write_atomically(self._folder / text_id, raw, _PRIVATE_FILE)

    def _free_space(self, needed: int) -> None:
        if needed > _MOST_TEMPORARY_BYTES:
            raise OSError("the text is larger than a temporary store")
        self._temporary_bytes += needed
        if self._temporary_bytes <= _MOST_TEMPORARY_BYTES:
            return
        self._temporary_bytes = needed
        with contextlib.suppress(FileNotFoundError):  # Another thread is doing the same.
            newest_first = sorted(self._folder.glob("r_*"), key=os.path.getmtime, reverse=True)
            for path in newest_first:
                size = path.stat().st_size
                needed += size
                # Freeing a tenth at once spares most writes a look at every file.
                if needed > 0.9 * _MOST_TEMPORARY_BYTES:
                    path.unlink()
                else:
                    self._temporary_bytes += size


READ_RESULT = Store.read_result.__name__


def reader_definition() -> ToolDefinition:
    """The docstring of `read_result` says the same, for a framework that is given the method."""
    meaning_of_id = "The id in the note on what was left out. It starts with r_."
    meaning_of_find = "Plain text to look for, in any letter case. Only the rows or lines that hold it are given."
    meaning_of_offset = "The character to start at. If there is more to read, the last line gives the next offset."
    properties = {
        "id": {"type": "string", "description": meaning_of_id},
        "find": {"type": "string", "description": meaning_of_find},
        "offset": {"type": "integer", "description": meaning_of_offset},
    }
    parameters = {"type": "object", "properties": properties, "required": ["id"]}
    return ToolDefinition(READ_RESULT, "Read the whole text of a tool result that was shortened.", parameters)


@dataclass(frozen=True)
class RenamedStore:
    """A store whose `read_result` is offered to the model under the name `tool`."""

    store: Store
    tool: str

    def __call__(self, text: str, call_id: str) -> str | None:
        return self.store(text, call_id)


def is_store(spill: Spill | None) -> TypeGuard[Store | RenamedStore]:
    """Only then can the model read what was cut."""
    return isinstance(spill, Store | RenamedStore)


def text_named_in(spill: Spill | None, text: str) -> str | None:
    """The stored text that a note in this one names."""
    note = _ID_IN_A_NOTE.search(text)
    return spill._read(note[1]) if note and isinstance(spill, Store) else None


def answer_to(store: Store, arguments: Mapping[str, Any]) -> str:
    """For a call of `read_result` as a model wrote it, with arguments that may be missing or unknown."""
    return store.read_result(arguments.get("id", ""), arguments.get("find", ""), arguments.get("offset", 0))


def holds(store: Store, text_id: str) -> bool:
    return is_id(text_id) and (store._folder / text_id).exists()


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def _id_of(text: str) -> str:
    import hashlib

    return f"r_{hashlib.sha256(well_formed(text).encode()).hexdigest()[:12]}"


def _make_private_folder(folder: "Path") -> None:
    """`mkdir(parents=True)` would give the mode to the last folder only."""
    missing_parents = [parent for parent in folder.parents if not parent.exists()]
    for each in [*reversed(missing_parents), folder]:
        each.mkdir(_PRIVATE_FOLDER, exist_ok=True)


def _remove(folder: str, owner: int) -> None:
    import shutil

    if os.getpid() == owner:  # A forked child must leave its parent's texts.
        shutil.rmtree(folder, ignore_errors=True)


class Place(NamedTuple):
    """`words` end a note, and say where a text went. It `is_stored` only if a Store has it exactly."""

    words: str = ""
    is_stored: bool = False


def where_kept(spill: Spill | None, text: str, call_id: str) -> Place:
    """Spill the text. The words promise no more than that text, since media or an earlier cut may be missing."""
    place = spill(text, call_id) if spill else None
    if place is None:
        return Place()
    if not is_store(spill):
        return Place(f"; the text is at {place}")
    tool = spill.tool if isinstance(spill, RenamedStore) else READ_RESULT
    words = f'; {tool}(id="{place}") gives the text as it was, and takes find or offset'
    # A file cannot hold half a surrogate pair.
    return Place(words, is_stored=well_formed(text) == text)


def is_page(text: str, tool: str) -> bool:
    if hash(text) in _PAGES:
        return True
    return tool == READ_RESULT and is_within(text, PAGE_TOKENS)
