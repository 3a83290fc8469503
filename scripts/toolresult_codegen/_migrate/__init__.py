"""Rewrite instance files for a new version of their schema."""

import enum
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from toolresult_files.findings import Place
from toolresult_files.limits import Unreadable, lines_of
from toolresult_files.reading import not_unicode
from toolresult_files.report import Report

from .._output import OutputError
from .files import Job, Rewrite, jobs_for, rewriting
from .records import Migration, pieces_of
from .schemas import Versions


class _Fate(enum.Enum):
    MIGRATED = "migrated"
    UNCHANGED = "needed no change"
    LEFT = "left for errors"


def migrate(
    old: Path, new: Path, paths: Iterable[Path], directory: Path | None, class_name: str | None, importmap: Path | None
) -> bool:
    """Without a `directory`, files are rewritten in place. True if none was left."""
    report = Report()
    try:
        jobs = jobs_for(paths, directory, lambda error: report.unreadable(error, ""))
        if not jobs:
            raise OutputError("found no JSON, JSON Lines or YAML file")
        report.progress.begin("reading the schemas")
        versions = Versions(old, new, importmap, lambda: report.progress.begin("generating the classes"))
        migration = Migration(versions, class_name)
        fates = Counter(_migrate_file(job, migration, report) for job in jobs)
    finally:
        report.progress.end()
    counts = ", ".join(f"{fates[fate]:,} {fate.value}" for fate in _Fate)
    report.note(f"{len(jobs):,} file{'' if len(jobs) == 1 else 's'}: {counts}")
    return not fates[_Fate.LEFT] and not report.counts["unreadable"]


def _migrate_file(job: Job, migration: Migration, report: Report) -> _Fate:
    file = str(job.source)
    report.progress.begin(file)
    try:
        with rewriting(job) as rewrite:
            fate = _write_pieces(rewrite, file, migration, report)
            is_copy = job.source.resolve() != job.destination
            if fate is _Fate.MIGRATED or (fate is _Fate.UNCHANGED and is_copy):
                rewrite.commit()
            return fate
    except Unreadable as problem:
        report.add(problem.finding(file))
    except UnicodeError as error:
        report.add(not_unicode(file, error))
    except BrokenPipeError:
        raise  # Our reader has gone, which click handles.
    except OSError as error:
        report.add(Place(file).error("not-written", f"the file cannot be rewritten: {error}"))
    return _Fate.LEFT


def _write_pieces(rewrite: Rewrite, file: str, migration: Migration, report: Report) -> _Fate:
    """It goes on after an error, so that one run names them all."""
    errors_before = report.counts["error"]
    is_changed = False
    syntax, pieces = pieces_of(lines_of(rewrite.source), file, migration.keys)
    for piece in pieces:
        outcome = migration.of_piece(piece, syntax, file)
        for finding in outcome.findings:
            report.add(finding)
        rewrite.output.write(outcome.text)
        is_changed = is_changed or outcome.text != piece.text
        report.progress.records += outcome.records
    if report.counts["error"] > errors_before:
        return _Fate.LEFT
    return _Fate.MIGRATED if is_changed else _Fate.UNCHANGED
