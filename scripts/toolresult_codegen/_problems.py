"""What is wrong with a schema, and where, in words for its author."""

import difflib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

TOO_MANY_STEPS = "error: the schema's imports, unions or enums lead through too many of one another"


class Place(NamedTuple):
    """`path` has a (kind, name) for each named definition around the line, such as ("class", "Box")."""

    file: str
    line: int
    path: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def subject(self) -> str:
        return ", ".join(f"{kind} {name}" for kind, name in self.path)

    def inside(self, kind: str, name: str) -> "Place":
        return self._replace(path=(*self.path, (kind, name)))


class Problem(NamedTuple):
    """Problems with one `cause` are reported together. A hint is about what the author may well have meant."""

    place: Place
    message: str
    cause: str
    is_hint: bool = False


class SchemaError(Exception):
    """A schema cannot be used. Each argument is one line of the report."""


class Problems:
    """Collects problems, so that one run reports them all."""

    def __init__(self) -> None:
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self.constraints_dropped = 0

    def error(self, place: Place, message: str) -> None:
        self.errors.append(Problem(place, message, message))

    def warn(self, place: Place, message: str, *, kind: str = "") -> None:
        self.warnings.append(Problem(place, message, kind or message))

    def hint(self, place: Place, message: str, *, kind: str) -> None:
        """A warning that does not fail `--strict`."""
        self.warnings.append(Problem(place, message, kind, is_hint=True))

    def drop(self, place: Place, message: str, *, kind: str = "") -> None:
        """Warn of a faulty constraint, without which its expression takes more values than its author meant."""
        self.constraints_dropped += 1
        self.warn(place, message, kind=kind)

    def unenforced(self, place: Place, feature: str, advice: str = "") -> None:
        self.warn(place, f"{feature} is not enforced{advice and f'; {advice}'}", kind=feature)

    def stop_on_errors(self) -> None:
        if self.errors:
            raise SchemaError(*error_lines(self.errors))


def suggestion(name: str, candidates: Iterable[str]) -> str:
    """The end of a message that names the candidate which `name` is a slip or a short form of, if any."""
    spellings = {candidate.lower(): candidate for candidate in sorted(candidates)}
    found = difflib.get_close_matches(name[:100].lower(), spellings, 1, 0.75)
    found += sorted(
        (spelling for spelling in spellings if len(name) > 2 and spelling.startswith(name.lower())), key=len
    )
    return f"; did you mean {spellings[found[0]]}?" if found else ""


def error_lines(problems: Iterable[Problem]) -> Iterator[str]:
    """A line for each cause, and one more for its other places."""
    for first, *others in _by_cause(problems):
        yield _line(first, "error")
        if others:
            places = (f"{p.place} ({p.place.subject})" if p.place.path else str(p.place) for p in others)
            yield f"  and in {len(others)} more: {', '.join(places)}"


def warning_lines(problems: Iterable[Problem], severity: str = "warning") -> Iterator[str]:
    for group in _by_cause(problems):
        yield f"{_line(group[0], severity)} ({len(group)} place{'' if len(group) == 1 else 's'})"


def _line(problem: Problem, severity: str) -> str:
    return ": ".join(filter(None, [str(problem.place), severity, problem.place.subject, problem.message]))


def _by_cause(problems: Iterable[Problem]) -> list[list[Problem]]:
    groups: dict[str, dict[Place, Problem]] = {}
    for problem in sorted(problems):
        groups.setdefault(problem.cause, {}).setdefault(problem.place, problem)
    return [list(group.values()) for group in groups.values()]
