"""Which file is written where, and how: whole and in one step, or not at all."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from toolresult_files.formats import DATA_SUFFIXES
from toolresult_files.inputs import files_in
from toolresult_files.reading import decoded
from toolresult_files.writing import StagedFile

from .._output import OutputError


class Job(NamedTuple):
    source: Path
    destination: Path


def jobs_for(paths: Iterable[Path], directory: Path | None, on_error: Callable[[OSError], object]) -> list[Job]:
    """In `directory`, a file keeps its name, and a file of a folder also its place in that folder."""
    jobs: dict[Path, Job] = {}
    for path in paths:
        for file in map(Path, files_in(str(path), DATA_SUFFIXES, on_error)):
            if directory is None:
                destination = file
            elif path.is_dir() and _is_earlier_output(file, path, directory):
                continue
            else:
                destination = directory / (file.relative_to(path) if path.is_dir() else file.name)
            # A link stays a link: it is the file behind it that is replaced.
            job = jobs.setdefault(destination.resolve(), Job(file, destination.resolve()))
            if not job.source.samefile(file):
                raise OutputError(f"{job.source} and {file} would both be written to {destination}")
    for job in jobs.values():
        other = jobs.get(job.source.resolve(), job)
        if other != job:
            raise OutputError(f"{other.source} would be written over {job.source}, which is to be migrated too")
    return list(jobs.values())


def _is_earlier_output(file: Path, folder: Path, directory: Path) -> bool:
    directory = directory.resolve()
    return file.resolve().is_relative_to(directory) and not folder.resolve().is_relative_to(directory)


class Rewrite:
    """Reads the source and writes beside the destination, in the same encoding and with the same line ends."""

    def __init__(self, job: Job, staged: StagedFile, source: TextIO, output: TextIO) -> None:
        self._job = job
        self._staged = staged
        self.source = source
        self.output = output

    def commit(self) -> None:
        self.output.flush()
        os.fsync(self.output.fileno())
        self.output.close()
        self.source.close()
        shutil.copymode(self._job.source, self._staged.path)
        self._staged.commit()


@contextlib.contextmanager
def rewriting(job: Job) -> Iterator[Rewrite]:
    """Unless it is committed, nothing of the output stays."""
    job.destination.parent.mkdir(parents=True, exist_ok=True)
    with (
        job.source.open("rb") as stream,
        decoded(stream, newline="") as source,
        # The source may be private, and its mode is copied only at the end.
        StagedFile(job.destination, mode=0o600) as staged,
        staged.path.open("w", encoding=source.encoding, errors=source.errors, newline="") as output,
    ):
        yield Rewrite(job, staged, source, output)
