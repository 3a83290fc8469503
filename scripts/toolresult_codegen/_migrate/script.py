"""Load the user's migration script, and call its functions."""

import functools
import inspect
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._model import JsonObject, Model
from .._names import migration_function
from .._problems import SchemaError, suggestion

_EXIT_BY_SIGNAL = 128


class ScriptError(Exception):
    """A function of the script failed. `path` leads to its object."""

    def __init__(self, message: str, path: tuple[str | int, ...]) -> None:
        super().__init__(message)
        self.path = path


class Script:
    """Raises SchemaError if the file cannot be run, or has a `migrate_` name that is no function for a class."""

    def __init__(self, file: Path, old: Model) -> None:
        self._file = file
        self._old = old
        try:
            names = runpy.run_path(str(file), run_name="migration_script")
        except (Exception, SystemExit) as error:
            raise SchemaError(f"error: the script cannot be run: {self._described(error)}") from None
        self._functions: dict[str, Callable[[dict[str, Any]], object]] = {
            name: value for name, value in names.items() if name.startswith("migrate_")
        }
        self._check_names()
        self._names_for = functools.cache(self._function_names)

    def run(self, class_name: str, obj: dict[str, Any], path: tuple[str | int, ...]) -> None:
        for name in self._names_for(class_name):
            try:
                result = self._functions[name](obj)
            except (Exception, SystemExit) as error:
                raise ScriptError(f"{name} failed: {self._described(error)}", path) from None
            if isinstance(result, dict) and result != obj:
                raise ScriptError(f"{name} returned another dict; change the one that it is given", path)

    def _function_names(self, class_name: str) -> list[str]:
        """A class has a longer lineage than any of its parents, so parents come first."""
        lineage = sorted(self._old.lineage(class_name), key=lambda name: len(self._old.lineage(name)))
        names = dict.fromkeys(map(migration_function, lineage))
        return [name for name in names if name in self._functions]

    def _check_names(self) -> None:
        free_form = [name for name, alias in self._old.aliases.items() if isinstance(alias.range, JsonObject)]
        known = {migration_function(name) for name in (*self._old.classes, *self._old.mixins, *free_form)}
        problems = []
        for name, function in self._functions.items():
            if name not in known:
                problems.append(f"{name} is named for no class of the old schema{suggestion(name, known)}")
            elif not _runs_when_called(function):
                problems.append(f"{name} must be a plain function that takes one object")
        if problems:
            raise SchemaError(*(f"{self._file}: error: {problem}" for problem in problems))

    def _described(self, error: BaseException) -> str:
        """The script's innermost line, and the exception."""
        if isinstance(error, SystemExit) and isinstance(error.code, int) and error.code > _EXIT_BY_SIGNAL:
            raise error  # The command is being stopped, and the script only happened to be running.
        file = str(self._file)
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
        words = str(error)
        if isinstance(error, SyntaxError) and error.filename == file:
            lines, words = [error.lineno], error.msg
        where = f"{file}:{lines[-1]}" if lines else file
        return ": ".join(filter(None, [where, type(error).__name__, words]))


def _runs_when_called(function: object) -> bool:
    defers = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    return callable(function) and not any(test(function) for test in defers)
