"""Put a migrated file on disk: whole and in one step, as private as it was, and over nobody's work."""

import contextlib
import filecmp
import os
import shutil
import signal
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NoReturn

from toolresult_files.writing import StagedFile

from .jobs import Job

_USE_DIRECTORY = "write a copy with -d"


class NotWritten(Exception):
    """Writing the file would do harm. The message says which."""


def replace_source(source: Path, as_read: os.stat_result, content: BinaryIO) -> None:
    if as_read.st_nlink > 1:
        raise NotWritten(f"its other hard links would keep the old content; {_USE_DIRECTORY}")
    # A symbolic link stays one: it is the file behind it that is replaced.
    with _staged(source.resolve(), content) as staged:
        try:
            _copy_owner(as_read, staged.path)
            _copy_extended_attributes(source, staged.path)
        except PermissionError:
            raise NotWritten(f"it would lose its owner, its group or an extended attribute; {_USE_DIRECTORY}") from None
        staged.path.chmod(stat.S_IMODE(as_read.st_mode))
        _require_unchanged(source, as_read)
        staged.commit()


def write_copy(job: Job, destination: Path, as_read: os.stat_result, content: BinaryIO) -> None:
    _make_folders(job, destination)
    newly_let_in = _shut_out_by_folders(job.source) & ~_shut_out_by_folders(destination)
    mode = stat.S_IMODE(as_read.st_mode) & ~newly_let_in
    with _staged(destination, content) as staged:
        try:
            _copy_owner(as_read, staged.path)
        except PermissionError:
            # The copy has our group, for which the permissions were not meant.
            mode &= ~stat.S_IRWXG
        try:
            _copy_extended_attributes(job.source, staged.path)
        except OSError:
            # One of them may be an access list that shuts someone out.
            mode &= stat.S_IRWXU
        staged.path.chmod(mode)
        _require_unchanged(job.source, as_read)
        if not os.path.lexists(destination):
            staged.commit()
        elif not filecmp.cmp(staged.path, destination, shallow=False):
            raise NotWritten(f"{destination} is there already, and differs; remove it, or name another folder")


@contextlib.contextmanager
def _staged(destination: Path, content: BinaryIO) -> Iterator[StagedFile]:
    # The source may be private, and its mode is copied only at the end.
    with _exiting_cleanly(), StagedFile(destination, mode=0o600) as staged:
        with staged.path.open("wb") as output:
            content.seek(0)
            shutil.copyfileobj(content, output)
            output.flush()
            os.fsync(output.fileno())
        yield staged


@contextlib.contextmanager
def _exiting_cleanly() -> Iterator[None]:
    """By default these signals end Python at once, which would leave the staged file behind."""

    def exit_(number: int, frame: object) -> NoReturn:
        raise SystemExit(128 + number)

    numbers = [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]
    with contextlib.ExitStack() as restoring:
        for number in numbers:
            if signal.getsignal(number) is signal.SIG_DFL:
                restoring.callback(signal.signal, number, signal.SIG_DFL)
                signal.signal(number, exit_)
        yield


def _require_unchanged(source: Path, as_read: os.stat_result) -> None:
    def version(status: os.stat_result) -> tuple[int, ...]:
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    if version(source.stat()) != version(as_read):
        raise NotWritten("another program changed it during the run; run again when that has finished")


def _copy_owner(source: os.stat_result, file: Path) -> None:
    now = file.stat()
    if (now.st_uid, now.st_gid) != (source.st_uid, source.st_gid):
        os.chown(file, source.st_uid, source.st_gid)


def _copy_extended_attributes(source: Path, file: Path) -> None:
    wanted = _extended_attributes(source)
    # A new file gets some from its folder, such as an access list.
    inherited = _extended_attributes(file)
    for name in inherited.keys() - wanted.keys():
        os.removexattr(file, name)
    for name, value in wanted.items() - inherited.items():
        os.setxattr(file, name, value)


def _extended_attributes(file: Path) -> dict[str, bytes]:
    try:
        names = os.listxattr(file)
    except (AttributeError, OSError):  # Python reads them only on Linux, and not every file system has them.
        return {}
    return {name: os.getxattr(file, name) for name in names}


def _make_folders(job: Job, destination: Path) -> None:
    """Each that stands for a folder of the source gets its permissions."""
    destination.parents[job.depth].mkdir(parents=True, exist_ok=True)
    for level in reversed(range(job.depth)):
        mode = stat.S_IMODE(job.source.parents[level].stat().st_mode)
        destination.parents[level].mkdir(mode | stat.S_IRWXU, exist_ok=True)


def _shut_out_by_folders(file: Path) -> int:
    """The permissions of the group and of others, where a folder above the file does not let them in."""
    shut_out = 0
    for folder in Path(os.path.realpath(file)).parents:
        mode = folder.stat().st_mode
        if not mode & stat.S_IXGRP:
            shut_out |= stat.S_IRWXG
        if not mode & stat.S_IXOTH:
            shut_out |= stat.S_IRWXO
    return shut_out
