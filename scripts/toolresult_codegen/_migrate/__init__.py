"""Rewrite instance files for a new version of their schema."""

import enum
import io
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TextIO

import click

from toolresult_files.findings import Place
from toolresult_files.inputs import PASSED_OVER
from toolresult_files.limits import Unreadable, lines_of
from toolresult_files.reading import check_reading_options, not_unicode
from toolresult_files.report import Report
from toolresult_files.workbooks import is_workbook

from .._datasets.table_reading import ReadingOptions, has_tables
from .._load import load
from .._output import OutputError
from .files import NotWritten, replace_source, write_copy
from .jobs import Job, jobs_for
from .new_script import new_script
from .preview import unified_diff
from .recoding import Texts, texts_of
from .records import Migration, MigrationOptions, Outcome, pieces_of
from .schemas import Schemas
from .table_edits import outcome_of_workbook, outcomes_of_table


class Arguments(NamedTuple):
    """Those of `toolresult-migrate`."""

    old: Path
    new: Path
    paths: tuple[Path, ...]
    directory: Path | None
    in_place: bool
    dry_run: bool
    target_class: str | None
    renames: tuple[str, ...]
    drops: tuple[str, ...]
    script: Path | None
    encoding: str | None
    list_delimiter: str | None
    importmap: Path | None


class _Status(enum.Enum):
    MIGRATED = "migrated"
    UNCHANGED = "needed no change"
    LEFT = "left for errors"
    PASSED_OVER = "passed over"


def write_new_script(file: Path, arguments: Arguments) -> None:
    if arguments.paths or arguments.directory or arguments.in_place or arguments.dry_run or arguments.script:
        raise click.UsageError("--new-script migrates nothing, so it takes only OLD, NEW, --rename and --drop")
    old = load(arguments.old, arguments.importmap)
    new = load(arguments.new, arguments.importmap)
    source = new_script(old, new, arguments.renames, arguments.drops)
    try:
        with file.open("x", encoding="utf-8") as output:
            output.write(source)
    except FileExistsError:
        raise OutputError(f"{file} is there already; remove it, or name another file") from None


def migrate(arguments: Arguments) -> bool:
    """True if no file was left."""
    _check(arguments)
    report = Report()
    try:
        run = _Run(arguments, report)
        jobs = jobs_for(arguments.paths, arguments.directory, run.own_files(), report)
        statuses = Counter(map(run.migrate_file, jobs))
    finally:
        report.progress.end()
    total = statuses.total() - statuses[_Status.PASSED_OVER]
    if not total:
        raise OutputError("found no table, JSON, JSON Lines or YAML file to migrate")
    for slot, count in sorted(run.dropped.items()):
        report.note(f"dropped {count:,} value{'' if count == 1 else 's'} of {slot}")
    counts = ", ".join(
        f"{statuses[status]:,} {status.value}" for status in _Status if status is not _Status.PASSED_OVER
    )
    remark = "; nothing was written" if arguments.dry_run else ""
    report.note(f"{total:,} file{'' if total == 1 else 's'}: {counts}{remark}")
    return not statuses[_Status.LEFT] and not report.counts["unreadable"]


def _check(arguments: Arguments) -> None:
    if not arguments.paths:
        raise click.UsageError("give a PATH to migrate, or --new-script FILE")
    if not all(path.is_file() or path.is_dir() for path in arguments.paths):
        raise click.UsageError("a PATH must be a file or a folder, and not a pipe or a device")
    has_directory = arguments.directory is not None
    if arguments.in_place and has_directory:
        raise click.UsageError("give either -d DIR or --in-place, and not both")
    if not (arguments.in_place or has_directory or arguments.dry_run):
        raise click.UsageError("give either -d DIR or --in-place, or see the changes with --dry-run")
    try:
        check_reading_options(arguments.encoding, arguments.list_delimiter)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


class _Run:
    def __init__(self, arguments: Arguments, report: Report) -> None:
        self._arguments = arguments
        self._report = report
        self._reading = ReadingOptions(arguments.encoding, arguments.list_delimiter)
        report.progress.begin("reading the schemas")
        self._schemas = Schemas(
            arguments.old,
            arguments.new,
            arguments.importmap,
            lambda: report.progress.begin("generating the classes"),
            arguments.renames,
        )
        options = MigrationOptions(arguments.target_class, arguments.drops, arguments.script, arguments.in_place)
        self._migration = Migration(self._schemas, options)
        self._old_class = None if arguments.target_class is None else self._schemas._old_name(arguments.target_class)
        self.dropped: Counter[str] = Counter()

    def own_files(self) -> dict[Path, str]:
        files = dict.fromkeys([*self._schemas.old.files, *self._schemas.new.files], "a file of the schema")
        if self._arguments.importmap is not None:
            files[self._arguments.importmap] = "the import map"
        if self._arguments.script is not None:
            files[self._arguments.script] = "the script"
        return files

    def migrate_file(self, job: Job) -> _Status:
        file = str(job.source)
        self._report.progress.begin(file)
        try:
            return self._migrate(job)
        except Unreadable as problem:
            finding = problem.finding(file)
        except UnicodeEncodeError as error:
            message = f"its encoding lacks {error.object[error.start : error.end]!a}; save it as UTF-8"
            finding = Place(file).error("not-written", f"the file was left, since {message}")
        except UnicodeError as error:
            finding = not_unicode(file, error)
        except NotWritten as reason:
            finding = Place(file).error("not-written", f"the file was left, since {reason}")
        except BrokenPipeError:
            raise  # Our reader has gone, which click handles.
        except OSError as error:
            finding = Place(file).error("not-written", f"the file cannot be rewritten: {error}")
        self._report.add(finding)
        return _Status.LEFT

    def _migrate(self, job: Job) -> _Status:
        file = str(job.source)
        with job.source.open("rb") as source, texts_of(source, self._arguments.encoding) as texts:
            as_read = os.fstat(source.fileno())
            dropped: Counter[str] = Counter()
            status = self._rewrite(source, texts, job, dropped)
            if status in (_Status.LEFT, _Status.PASSED_OVER):
                return status
            is_changed = status is _Status.MIGRATED
            if self._arguments.dry_run:
                if is_changed:
                    diff = "".join(unified_diff(file, *texts.read()))
                    self._report.write(diff.removesuffix("\n").encode(errors="backslashreplace"))
            elif job.destination is not None:
                write_copy(job, job.destination, as_read, texts.new.buffer if is_changed else source)
            elif is_changed:
                source.close()  # Windows replaces no open file.
                replace_source(job.source, as_read, texts.new.buffer)
        self.dropped += dropped
        return status

    def _rewrite(self, source: io.BufferedReader, texts: Texts, job: Job, dropped: Counter[str]) -> _Status:
        """It goes on after an error, so that one run names them all."""
        has_error = is_passed_over = has_text = False
        for outcome in self._outcomes(source, texts.old, job):
            for finding in outcome.findings:
                self._report.add(finding)
                has_error = has_error or finding.severity == "error"
                is_passed_over = is_passed_over or (finding.rule == PASSED_OVER and finding.sheet is None)
            texts.new.write(outcome.text)
            has_text = has_text or bool(outcome.text)
            dropped += outcome.dropped
            self._report.progress.records += outcome.records
        if has_error:
            return _Status.LEFT
        if is_passed_over:
            return _Status.PASSED_OVER
        return _Status.MIGRATED if has_text and texts.differ() else _Status.UNCHANGED

    def _outcomes(self, source: io.BufferedReader, text: TextIO, job: Job) -> Iterable[Outcome]:
        file = str(job.source)
        schemas, migration, reading = self._schemas, self._migration, self._reading
        class_name = self._arguments.target_class
        is_in_folder = job.depth > 0
        if is_workbook(source, file):
            return [outcome_of_workbook(source, file, schemas, migration, class_name, reading)]
        if has_tables(source, file, schemas.old_package, self._old_class, reading, is_in_folder=is_in_folder):
            return outcomes_of_table(text, file, schemas, migration, class_name, reading, is_in_folder=is_in_folder)
        syntax, pieces = pieces_of(lines_of(text), file, migration.keys)
        return (migration.of_piece(piece, syntax, file) for piece in pieces)
