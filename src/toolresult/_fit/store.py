"""Keep each text that was changed as it came, so that a model can read the rest."""

import contextlib
import os
import re
import sys
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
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
_NAME_IN_A_PROXY = re.compile(r"read_result_[0-9a-f]{4}\Z")  # A client may put its server's name before it.
_ODD_CHARACTERS = re.compile(r"[^\w.-]+")
_LONGEST_FILE_NAME = 50

_MOST_BYTES = 500_000_000
_SHARED_SECONDS = 7 * 24 * 3600
_SECONDS_BETWEEN_PRUNINGS = 3600
# Pruning leaves room for what several processes write until each prunes again.
_SHARE_AFTER_PRUNING = 0.9
_SHARE_BETWEEN_PRUNINGS = 0.01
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

        self._pruner: _Pruner | None = None
        if folder is None:
            folder = tempfile.mkdtemp(prefix="toolresult-")
            weakref.finalize(self, _remove, folder, os.getpid())
            self._pruner = _Pruner(folder, most_seconds=inf)
        self._folder = Path(folder).expanduser().absolute()
        _make_private_folder(self._folder)

    def __call__(self, text: str, call_id: str = "") -> str | None:
        """Keep a text, and give its id. None if it cannot be written."""
        text_id = _id_of(text)
        try:
            self._keep(text_id, lambda: well_formed(text).encode())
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

    def _keep(self, name: str, content: Callable[[], bytes]) -> None:
        try:
            os.utime(os.path.join(self._folder, name))
        except FileNotFoundError:
            self._write(name, content())

    def _write(self, name: str, raw: bytes) -> None:
        from toolresult_files.writing import write_atomically

        _make_private_folder(self._folder)  # Someone may have deleted it.
        if self._pruner:
            self._pruner.make_room(len(raw))
        write_atomically(self._folder / name, raw, _PRIVATE_FILE)


class _Pruner:
    """Deletes the oldest files of a folder, which other processes may be using too."""

    def __init__(self, folder: str | os.PathLike[str], most_seconds: float) -> None:
        self._folder = folder
        self._most_seconds = most_seconds
        self._pruned_at = time.time()
        self._bytes_since = 0

    def make_room(self, needed: int) -> None:
        """Most writes are spared a look at every file."""
        if needed > _MOST_BYTES:
            raise OSError("it is larger than the store")
        self._bytes_since += needed
        is_due = time.time() - self._pruned_at > _SECONDS_BETWEEN_PRUNINGS
        if is_due or self._bytes_since > _SHARE_BETWEEN_PRUNINGS * _MOST_BYTES:
            self.prune(needed)

    def prune(self, needed: int = 0) -> None:
        now = time.time()
        self._pruned_at = now
        self._bytes_since = 0
        total = needed
        for written_at, size, path in sorted(self._files(), reverse=True):
            total += size
            if total > _SHARE_AFTER_PRUNING * _MOST_BYTES or now - written_at > self._most_seconds:
                with contextlib.suppress(OSError):  # Another process has deleted it, or on Windows has it open.
                    os.unlink(path)

    def _files(self) -> list[tuple[float, int, str]]:
        files = []
        for entry in os.scandir(self._folder):
            with contextlib.suppress(FileNotFoundError):
                status = entry.stat()
                files.append((status.st_mtime, status.st_size, entry.path))
        return files


def shared_store() -> Store:
    """The one that all proxies of a user share. A temporary one, if the user's cache folder cannot be written."""
    import tempfile

    try:
        store = Store(os.path.join(_cache_folder(), "toolresult", "results"))
        store._folder.chmod(_PRIVATE_FOLDER)
        tempfile.TemporaryFile(dir=store._folder).close()
    except (OSError, RuntimeError):  # The latter is for a user with no home folder.
        return Store()
    store._pruner = _Pruner(store._folder, _SHARED_SECONDS)
    store._pruner.prune()
    return store


def _cache_folder() -> str:
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    if os.path.isabs(chosen):
        return chosen
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA", "~/AppData/Local")
    if sys.platform == "darwin":
        return "~/Library/Caches"
    return "~/.cache"


def save_file(store: Store, raw: bytes, name: str) -> str | None:
    """Keep a file for the user to open, and give its path. `read_result` cannot read it."""
    plain_name = _ODD_CHARACTERS.sub("_", name)[-_LONGEST_FILE_NAME:]
    unique_name = f"{_digest(raw)}-{plain_name}"
    try:
        store._keep(unique_name, lambda: raw)
    except (OSError, UnicodeError):
        return None
    return str(store._folder / unique_name)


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


def can_answer(store: Store, arguments: Mapping[str, Any]) -> bool:
    """Whether the store has the text that such a call names."""
    return holds(store, str(arguments.get("id")).strip())


def holds(store: Store, text_id: str) -> bool:
    return is_id(text_id) and (store._folder / text_id).exists()


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def _id_of(text: str) -> str:
    return _IDS.recall((len(text), hash(text)), lambda: f"r_{_digest(well_formed(text).encode())}")


def _digest(raw: bytes) -> str:
    import hashlib

    return hashlib.sha256(raw).hexdigest()[:12]


def reader_name_for(command: Sequence[str]) -> str:
    """The name of `read_result` in the proxy of this server. Some clients refuse one name from two servers."""
    digest = _digest(b"\0".join(map(os.fsencode, command)))
    return f"{READ_RESULT}_{digest[:4]}"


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
    return place_in(spill, text)


def place_in(store: Store | RenamedStore, text: str) -> Place:
    """Where the text is once it is spilled."""
    tool = store.tool if isinstance(store, RenamedStore) else READ_RESULT
    words = f'; {tool}(id="{_id_of(text)}") gives the text as it was, and takes find or offset'
    # A file cannot hold half a surrogate pair.
    return Place(words, is_stored=well_formed(text) == text)


def is_page(text: str, tool: str) -> bool:
    if hash(text) in _PAGES:
        return True
    is_reader = tool == READ_RESULT or _NAME_IN_A_PROXY.search(tool) is not None
    return is_reader and is_within(text, PAGE_TOKENS)
