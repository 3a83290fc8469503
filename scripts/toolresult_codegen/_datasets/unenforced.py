"""Find which of a schema's constraints that are not enforced bear on a class or a slot."""

from collections.abc import Iterator

from .._model import Model, Scalar, Slot, leaves
from .._problems import Problem

_Path = tuple[tuple[str, str], ...]


class Unenforced:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._by_path: dict[_Path, list[Problem]] = {}
        for problem in model.warnings:
            if "not enforced" in problem.message:
                self._by_path.setdefault(problem.place.path, []).append(problem)
        self._kinds = {path[0][0] for path in self._by_path if path}

    def of_class(self, lineage: list[str]) -> list[Problem]:
        return [problem for name in lineage for problem in self._at(("class", name))]

    def of_slot(self, lineage: list[str], slot: Slot) -> list[Problem]:
        """`lineage` is that of the class which has the slot."""
        problems = []
        for name in lineage:
            problems += self._at(("class", name), ("slot", slot.name))
        if "slot" in self._kinds and not self._is_attribute(slot):
            problems += self._of_shared_slot(slot)
        for leaf in leaves(slot.range):
            if isinstance(leaf, Scalar):
                problems += self._of_scalar(leaf)
        return problems

    def _at(self, *path: tuple[str, str]) -> list[Problem]:
        return self._by_path.get(path, [])

    def _is_attribute(self, slot: Slot) -> bool:
        return slot.name in self._model.elements["classes"][slot.declared_in].definition.get("attributes", ())

    def _of_shared_slot(self, slot: Slot) -> Iterator[Problem]:
        for name in self._model.lineage(slot.name, "slots"):
            for problem in self._at(("slot", name)):
                # A slot takes only some keys from its parents.
                is_key = problem.cause in self._model.elements["slots"][name].definition
                if not is_key or slot.definition.get(problem.cause):
                    yield problem

    def _of_scalar(self, scalar: Scalar) -> Iterator[Problem]:
        if "type" in self._kinds:
            for name in self._model.lineage(scalar.name, "types"):
                yield from self._at(("type", name))
        # An enum that lists its values is held to them, whatever query they came from.
        if "enum" in self._kinds and scalar.choices is None:
            for name in self._model.lineage(scalar.name, "enums"):
                yield from self._at(("enum", name))
