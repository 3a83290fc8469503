"""Read one YAML 1.2 document as the JSON that its author means."""

import math
from typing import Any

import yaml
from yamlcore import CCoreLoader

from toolresult_types._support import MAX_DEPTH, TOO_DEEP

from .limits import MAX_ALIASED_VALUES, MAX_CHARACTERS, MAX_YAML_VALUES, TOO_LARGE, Unreadable, excerpt

_MERGE_KEY = "<<"


class _Loader(CCoreLoader):  # type: ignore[misc]
    """JSON's keys are strings, it has no NaN, and people expect `<<` to merge."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise _refusal("expected a mapping", node)
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value_node in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key must be plain text", key)
            if key.value in mapping:
                raise _refusal(f"the key {key.value[:60]} appears twice", key)
            value = self.construct_object(value_node, deep=True)
            if key.value != _MERGE_KEY or key.style:
                mapping[key.value] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _refusal("<< can merge only mappings", key)
                merged.update({name: item for name, item in source.items() if name not in merged})
        return merged | mapping

    def construct_yaml_float_core(self, node: Any) -> float:
        if not math.isfinite(value := float(super().construct_yaml_float_core(node))):
            raise _refusal("JSON has no NaN or infinity", node)
        return value


_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_yaml_float_core)
# JSON has no bytes, so they stay the base64 that they are written as.
_Loader.add_constructor("tag:yaml.org,2002:binary", lambda loader, node: "".join(loader.construct_scalar(node).split()))


def _refusal(problem: str, node: Any) -> yaml.YAMLError:
    return yaml.constructor.ConstructorError(problem=problem, problem_mark=node.start_mark)


def load_document(raw: bytes) -> Any:
    try:
        _check_limits(raw)
        return yaml.load(raw, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may reach its own limit before ours.
            raise Unreadable("limit", TOO_DEEP, line) from None
        reason = ", ".join(filter(None, [error.context, error.problem]))
        raise Unreadable("syntax", f"not valid YAML: {reason}{excerpt(raw, line, 1)}", line) from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        # An explicit tag on the wrong text, such as `!!int a`, fails in plain Python.
        raise Unreadable("syntax", f"not valid YAML: {str(error).splitlines()[0]}", 1) from None
    except RecursionError:
        raise Unreadable("limit", TOO_DEEP, 1) from None


def _check_limits(raw: bytes) -> None:
    """Measure the document from its events. Building it first could crash the process or never end."""
    values = characters = aliased = 0
    open_collections: list[tuple[str | None, int, int]] = []
    anchored: dict[str | None, tuple[int, int] | None] = {}
    for event in yaml.parse(raw, _Loader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values, characters))
            anchored[event.anchor] = None
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = open_collections.pop()
            anchored[anchor] = (values - values_before, characters - characters_before)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = (1, len(event.value))
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if (size := anchored.get(event.anchor, (0, 0))) is None:
                raise Unreadable(
                    "syntax", f"the alias *{event.anchor} is inside its own anchor, which JSON cannot be", line
                )
            values, characters, aliased = values + size[0], characters + size[1], aliased + size[0]
        if len(open_collections) > MAX_DEPTH:
            raise Unreadable("limit", TOO_DEEP, line)
        if values - aliased > MAX_YAML_VALUES:
            advice = "split it with --- lines, or save it as JSON"
            raise Unreadable(
                "limit", f"expected at most {MAX_YAML_VALUES:,} keys and values in one YAML document; {advice}", line
            )
        if aliased > MAX_ALIASED_VALUES:
            raise Unreadable(
                "limit", f"expected aliases to add at most {MAX_ALIASED_VALUES:,} values, found more", line
            )
        if characters > MAX_CHARACTERS:
            raise Unreadable("limit", f"{TOO_LARGE} once aliases are expanded", line)
