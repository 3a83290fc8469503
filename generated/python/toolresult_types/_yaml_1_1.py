"""LinkML writes YAML 1.1, in which `08540` is text and `yes` is true. Take that reading where 1.2's does not fit."""

import copy
from collections.abc import Callable
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

from ._wording import pointer, steps_of
from ._yaml import ImpliedTag

Children = Callable[[yaml.Node], dict[str, tuple[yaml.Node, yaml.Node]]]
Readings = dict[str, str | bool]
"""Values as YAML 1.1 reads them, by their paths."""

_TEXT = "tag:yaml.org,2002:str"
_BOOLEAN = "tag:yaml.org,2002:bool"
_RESOLVER: Any = yaml.resolver.Resolver()


def fitted(data: Any, node: yaml.Node, children_of: Children, faults_in: Callable[[Any], list[Any]]) -> Any:
    """The data of `node`, with each reading of 1.1 that mends a fault. It is the same object if there is none."""
    taken: Readings = {}
    tried: set[str] = set()
    faulty = _paths(faults_in(data))
    # A fault can hide others, so this goes on until no reading is left to try.
    while True:
        offers = {path: _untried(node, path, children_of, tried) for path in faulty}
        trial = {path: value for offer in offers.values() for path, value in offer.items()}
        if not trial:
            return _replaced(data, taken)
        tried.update(trial)
        still_faulty = _paths(faults_in(_replaced(data, taken | trial)))
        for path, offer in offers.items():
            if path not in still_faulty and still_faulty.isdisjoint(offer):
                taken |= offer
        faulty = _paths(faults_in(_replaced(data, taken)))


def _paths(faults: list[Any]) -> set[str]:
    return {fault.path for fault in faults if not fault.is_key}


def _untried(node: yaml.Node, path: str, children_of: Children, tried: set[str]) -> Readings:
    """The readings that could mend a fault at the path."""
    for step in steps_of(path):
        children = children_of(node)
        if step not in children:
            return {}
        _, node = children[step]
    nodes = {path: node}
    if isinstance(node, yaml.SequenceNode):
        # Where a list is one of a slot's options, the fault of an item is reported at the list.
        nodes = {path + pointer(index): item for index, item in enumerate(node.value)}
    readings: Readings = {}
    for place, item in nodes.items():
        if place not in tried and (reading := _other_reading(item)) is not None:
            readings[place] = reading
    # A list seldom holds both texts and booleans, so they are tried apart.
    texts: Readings = {place: reading for place, reading in readings.items() if isinstance(reading, str)}
    return texts or readings


def _other_reading(node: yaml.Node) -> str | bool | None:
    """The text or boolean that 1.1 reads, if 1.2 reads something else."""
    if not isinstance(node, yaml.ScalarNode) or node.style or not isinstance(node.tag, ImpliedTag):
        return None
    tag = _RESOLVER.resolve(yaml.ScalarNode, node.value, (True, False))
    if tag == node.tag:
        return None
    if tag == _BOOLEAN:
        return bool(yaml.SafeLoader.bool_values[node.value.lower()])
    return str(node.value) if tag == _TEXT else None


def _replaced(data: Any, readings: Readings) -> Any:
    """Only the lists and objects on the way to a reading are copied. An alias may share one with another slot."""
    top = [data]
    copies: set[int] = set()
    for path, reading in readings.items():
        parent: Any = top
        key: int | str = 0
        for step in steps_of(path):
            if id(parent[key]) not in copies:
                parent[key] = copy.copy(parent[key])
                copies.add(id(parent[key]))
            parent = parent[key]
            key = int(step) if isinstance(parent, list) else step
        parent[key] = reading
    return top[0]
