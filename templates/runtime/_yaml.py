"""YAML text in and out. It is read as YAML 1.2, into the JSON that its author means."""

import math
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]
from yamlcore import CCoreLoader  # type: ignore[import-untyped, unused-ignore]

from ._error import ValidationError
from ._json import HALF_A_PAIR, MAX_DEPTH, TOO_DEEP
from ._wording import describe

MAX_VALUES = 200_000
"""In one document. PyYAML builds an object of about 500 bytes for each."""

MAX_ALIASED_VALUES = 1_000_000
"""How many values the aliases of one document may add."""

MAX_ALIASED_CHARACTERS = 256_000_000
"""How many characters one document may have once its aliases are expanded."""


class YamlError(Exception):
    """Text that is not YAML, is not what JSON can hold, or is past a limit. `line` and `column` count from 1."""

    def __init__(self, message: str, mark: Any = None, *, is_limit: bool = False) -> None:
        self.message = message
        self.line: int = mark.line + 1 if mark else 1
        self.column: int = mark.column + 1 if mark else 1
        self.is_limit = is_limit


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
            if not _is_merge(key):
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

    def construct_base64(self, node: Any) -> str:
        """JSON has no bytes, so they stay the base64 that they are written as."""
        return "".join(self.construct_scalar(node).split())

    def construct_ruby_object(self, _class_name: str, node: Any) -> Any:
        """Ruby tags a value with its class. The data is read, and the class is of no account."""
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)
        return self.construct_scalar(node)


_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_yaml_float_core)
_Loader.add_constructor("tag:yaml.org,2002:binary", _Loader.construct_base64)
_Loader.add_constructor("!binary", _Loader.construct_base64)  # As Ruby spells it.
_Loader.add_multi_constructor("!ruby/", _Loader.construct_ruby_object)


class ImpliedTag(str):
    """The tag of a node that was written without one."""


class _NodeLoader(_Loader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> ImpliedTag:
        return ImpliedTag(super().resolve(kind, value, implicit))


def _is_merge(key: Any) -> bool:
    return key.value == "<<" and not key.style


def _refusal(problem: str, node: Any) -> yaml.YAMLError:
    return yaml.constructor.ConstructorError(problem=problem, problem_mark=node.start_mark)


class _Dumper(yaml.CSafeDumper):  # type: ignore[misc, unused-ignore]
    """Quotes a string that YAML 1.1 or 1.2 would read as something else, so that readers of either agree."""


for _first, _resolvers in _Loader.yaml_implicit_resolvers.items():
    for _tag, _pattern in _resolvers:
        _Dumper.add_implicit_resolver(_tag, _pattern, [_first])  # type: ignore[no-untyped-call, unused-ignore]


def write(data: Any) -> str:
    text: str = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return text


def parse(text: str | bytes | bytearray) -> Any:
    """The data of the one document in the text."""
    if not isinstance(text, str | bytes | bytearray):
        raise ValidationError(f"expected YAML text, found {describe(text)}")
    try:
        documents = documents_in(text.encode() if isinstance(text, str) else bytes(text))
    except UnicodeEncodeError:
        raise ValidationError(HALF_A_PAIR) from None
    except YamlError as error:
        raise ValidationError(f"{error.message} at line {error.line} column {error.column}") from None
    if len(documents) != 1:
        raise ValidationError(f"expected one YAML document, found {len(documents) or 'none'}")
    return documents[0]


def first_node(raw: str | bytes) -> yaml.Node:
    """The top node of the first document that is not empty, in text that was read before. Nodes know their places."""
    nodes = yaml.compose_all(raw, _NodeLoader)
    node: yaml.Node = next(node for node in nodes if node.tag != "tag:yaml.org,2002:null")
    return node


def children_of(node: yaml.Node) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    """The key and the value under each key of a mapping, merged ones included, or each index of a list."""
    if isinstance(node, yaml.ScalarNode):
        return {}
    if isinstance(node, yaml.SequenceNode):
        return {str(index): (item, item) for index, item in enumerate(node.value)}
    own = {}
    merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
    for key, value in node.value:
        if _is_merge(key):
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                merged = children_of(source) | merged
        else:
            own[key.value] = key, value
    return merged | own


def documents_in(raw: bytes) -> list[Any]:
    """The data of each document that is not empty."""
    try:
        _check_limits(raw)
        return [data for data in yaml.load_all(raw, _Loader) if data is not None]
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may reach its own limit before ours.
            raise YamlError(TOO_DEEP, error.problem_mark, is_limit=True) from None
        reason = ", ".join(filter(None, [error.context, error.problem]))
        raise YamlError(f"not valid YAML: {reason}", error.problem_mark) from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        # An explicit tag on the wrong text, such as `!!int a`, fails in plain Python.
        raise YamlError(f"not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise YamlError(TOO_DEEP, is_limit=True) from None


def _check_limits(raw: bytes) -> None:
    """Measure the document from its events. Building it first could crash the process or never end."""
    values = characters = aliased = 0
    open_collections: list[tuple[str | None, int, int]] = []
    anchored: dict[str | None, tuple[int, int] | None] = {}
    for event in yaml.parse(raw, _Loader):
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
                message = f"the alias *{event.anchor} is inside its own anchor, which JSON cannot be"
                raise YamlError(message, event.start_mark)
            values, characters, aliased = values + size[0], characters + size[1], aliased + size[0]
        if excess := _excess(len(open_collections), values - aliased, aliased, characters):
            raise YamlError(excess, event.start_mark, is_limit=True)


def _excess(depth: int, written_values: int, aliased_values: int, characters: int) -> str | None:
    if depth > MAX_DEPTH:
        return TOO_DEEP
    if written_values > MAX_VALUES:
        advice = "split it with --- lines, or save it as JSON"
        return f"expected at most {MAX_VALUES:,} keys and values in one YAML document; {advice}"
    if aliased_values > MAX_ALIASED_VALUES:
        return f"expected aliases to add at most {MAX_ALIASED_VALUES:,} values, found more"
    if characters > MAX_ALIASED_CHARACTERS:
        return f"expected at most {MAX_ALIASED_CHARACTERS:,} characters once aliases are expanded, found more"
    return None
