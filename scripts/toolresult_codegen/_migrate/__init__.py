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
from .schemas import Schemas


class _Status(enum.Enum):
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
        schemas = Schemas(old, new, importmap, lambda: report.progress.begin("generating the classes"))
        migration = Migration(schemas, class_name)
        statuses = Counter(_migrate_file(job, migration, report) for job in jobs)
    finally:
        report.progress.end()
    counts = ", ".join(f"{statuses[status]:,} {status.value}" for status in _Status)
    report.note(f"{len(jobs):,} file{'' if len(jobs) == 1 else 's'}: {counts}")
    return not statuses[_Status.LEFT] and not report.counts["unreadable"]


def _migrate_file(job: Job, migration: Migration, report: Report) -> _Status:
    file = str(job.source)
    report.progress.begin(file)
    try:
        with rewriting(job) as rewrite:
            status = _write_pieces(rewrite, file, migration, report)
            is_copy = job.source.resolve() != job.destination
            if status is _Status.MIGRATED or (status is _Status.UNCHANGED and is_copy):
                rewrite.commit()
            return status
    except Unreadable as problem:
        report.add(problem.finding(file))
    except UnicodeError as error:
        report.add(not_unicode(file, error))
    except BrokenPipeError:
        raise  # Our reader has gone, which click handles.
    except OSError as error:
        report.add(Place(file).error("not-written", f"the file cannot be rewritten: {error}"))
    return _Status.LEFT


def _write_pieces(rewrite: Rewrite, file: str, migration: Migration, report: Report) -> _Status:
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
        return _Status.LEFT
    return _Status.MIGRATED if is_changed else _Status.UNCHANGED
