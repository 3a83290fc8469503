"""Which files a migration reads, and where each is written."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from toolresult_files.findings import Place
from toolresult_files.formats import DATA_SUFFIXES
from toolresult_files.inputs import PASSED_OVER, files_in, why_no_data
from toolresult_files.report import Report

from .._output import OutputError


class Job(NamedTuple):
    """Without a `destination`, the source is replaced. `depth` counts its folders from the one that the user named."""

    source: Path
    destination: Path | None
    depth: int


def jobs_for(paths: Iterable[Path], directory: Path | None, not_data: dict[Path, str], report: Report) -> list[Job]:
    """`not_data` has the files that the migration is made of, each with what it is."""
    reasons = {_real(file): f"it is {what}" for file, what in not_data.items()}
    jobs: dict[Path, Job] = {}
    for path in paths:
        for file in map(Path, files_in(str(path), ("",), lambda error: report.unreadable(error, ""))):
            if directory is not None and path.is_dir() and _is_earlier_output(file, path, directory):
                continue
            reason = reasons.get(_real(file))
            if reason is None and path.is_dir():
                reason = why_no_data(str(file), DATA_SUFFIXES)
            if reason is not None:
                report.add(Place(str(file)).warning(PASSED_OVER, f"this file was not migrated, since {reason}"))
                continue
            job = _job_for(file, path, directory)
            earlier = jobs.setdefault(job.destination or _real(file), job)
            if _real(earlier.source) != _real(file):
                raise OutputError(f"{earlier.source} and {file} would both be written to {job.destination}")
    return list(jobs.values())


def _job_for(file: Path, path: Path, directory: Path | None) -> Job:
    """In `directory`, a file keeps its name, and a file of a folder also its place in that folder."""
    if path.is_dir():
        place = file.relative_to(path)
        depth = len(place.parts)
    else:
        place = Path(file.name)
        depth = 0
    return Job(file, None if directory is None else directory / place, depth)


def _is_earlier_output(file: Path, folder: Path, directory: Path) -> bool:
    directory = _real(directory)
    return _real(file).is_relative_to(directory) and not _real(folder).is_relative_to(directory)


def _real(path: Path) -> Path:
    # Path.resolve raises for a loop of links.
    return Path(os.path.realpath(path))
