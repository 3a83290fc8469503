"""Read one YAML file into definitions that have the metamodel's shape and remember their lines."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.cyaml import CParser  # type: ignore[attr-defined]
from yaml.resolver import Resolver

from .._problems import Place, Problems, suggestion
from . import metamodel, periods

_MAX_DEPTH = 50
_MAX_VALUES = 2_000_000
_TAG = "tag:yaml.org,2002:"
_BOOLEANS = SafeConstructor.bool_values | {"1": True, "0": False}
NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
WHOLE_NUMBER = re.compile(r"[+-]?\d{1,100}")
_ELEMENTS = {f"{kind}_definition": kind for kind in ("class", "slot", "enum", "type", "subset")}
# The key that a definition written as one value gives that value to.
_SHORT_FORMS = {
    "prefix": "prefix_reference",
    "setting": "setting_value",
    "annotation": "value",
    "permissible_value": "description",
    "unique_key": "unique_key_slots",
}
# Without one of these the classes would be other ones than the author meant. Any other faulty text is passed over.
_ESSENTIAL_TEXT = ("id", "imports", "default_range", "range", "is_a", "mixins", "slots", "union_of", "meaning")


class Definition(dict[str, Any]):
    """A definition's keys, without the empty ones, and where each was written."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.places: dict[str, Place] = {}

    def at(self, key: str) -> Place:
        return self.places.get(key, self.place)

    def take(self, key: str, other: "Definition") -> None:
        self[key], self.places[key] = other[key], other.at(key)

    def copy(self) -> "Definition":
        duplicate = Definition(self.place)
        duplicate.update(self)
        duplicate.places.update(self.places)
        return duplicate


def listed(definition: Definition, key: str) -> list[str]:
    """The names under a key that holds one name or several."""
    value = definition.get(key, [])
    return value if isinstance(value, list) else [value]


def expressions_in(value: object) -> Iterator[Definition]:
    """Every definition in the value, at any depth, and the value itself if it is one."""
    if isinstance(value, Definition):
        yield value
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from expressions_in(item)


class _Loader(Composer, CParser, SafeConstructor, Resolver):
    """libyaml's parser for speed, with Python's composer, which cannot overflow the C stack."""

    def __init__(self, content: bytes) -> None:
        CParser.__init__(self, content)
        for base in (Composer, SafeConstructor, Resolver):
            base.__init__(self)


def read_schema(content: bytes, file: str, problems: Problems) -> Definition | None:
    loader = _Loader(content)
    try:
        node = loader.get_single_node()
        if isinstance(node, yaml.MappingNode):
            _measure(node, {}, 0)
            schema = _Reader(loader, problems).definition(node, "schema_definition", Place(file, 1))
            if "id" in schema:
                return _with_name(schema, problems)
        problems.error(Place(file, 1), "not a LinkML schema: it needs an id and a name")
    except yaml.MarkedYAMLError as error:
        start = f"{error.context} from line {error.context_mark.line + 1}, " if error.context_mark else ""
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problems.error(Place(file, line), f"not valid YAML: {start}{error.problem}")
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        problems.error(Place(file, line), f"not valid YAML: {error.reason}; save the file as UTF-8 text")
    except RecursionError:
        problems.error(Place(file, 1), f"not valid YAML: it nests more than {_MAX_DEPTH} levels deep")
    return None


def _with_name(schema: Definition, problems: Problems) -> Definition:
    if "name" not in schema:
        last_step = re.split("[/#:]", schema["id"].rstrip("/#"))[-1]
        schema["name"] = re.sub(r"[^\w.-]|^\W|^$", "_", last_step)
        problems.warn(schema.place, f"the schema has no name, so it is called {schema['name']}, after its id")
    return schema


def _refusal(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def _measure(node: yaml.Node, seen: dict[int, tuple[int, int]], depth: int) -> tuple[int, int]:
    """How many values and levels a node has once its aliases are spelled out. Refuses too many, and repeated keys."""
    if isinstance(node, yaml.ScalarNode):
        return 1, 0
    if id(node) not in seen and depth < _MAX_DEPTH:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [value for _, value in node.value]
            keys = set()
            for key, _ in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise _refusal(key, "a key must be plain text; put quotes around text that starts with { or [")
                if key.value in keys and key.tag != f"{_TAG}merge":
                    raise _refusal(key, f"the key {key.value} is repeated")
                keys.add(key.value)
        sizes = [_measure(child, seen, depth + 1) for child in children]
        seen[id(node)] = 1 + sum(size for size, _ in sizes), 1 + max((levels for _, levels in sizes), default=0)
    size, levels = seen.get(id(node), (1, 1))
    if depth + levels > _MAX_DEPTH:
        raise _refusal(node, f"it nests more than {_MAX_DEPTH} levels deep")
    if size > _MAX_VALUES:
        raise _refusal(node, f"it has more than {_MAX_VALUES:,} values once its aliases are spelled out")
    return size, levels


def _is_null(node: yaml.Node) -> bool:
    return node.tag == f"{_TAG}null"


def _on(node: yaml.Node, place: Place) -> Place:
    return place._replace(line=node.start_mark.line + 1)


class _Reader:
    def __init__(self, loader: _Loader, problems: Problems) -> None:
        self._loader = loader
        self._problems = problems

    def definition(self, node: yaml.Node, kind: str, place: Place) -> Definition:
        definition = Definition(place)
        known = metamodel.keys_of(kind)
        for name, (key_node, value_node) in self._entries(node, kind, place).items():
            at = _on(key_node, place)
            if name not in known:
                self._problems.error(at, f"unknown key {name}{suggestion(name, known)}")
                continue
            value = None if _is_null(value_node) else self._key(name, value_node, kind, at)
            # An empty definition is kept, since `array: {}` says that there is an array.
            if value is not None and (value or not known[name].is_many):
                definition[name], definition.places[name] = value, at
                is_understood = name in metamodel.ENFORCED[kind] or name in metamodel.descriptive_keys()
                if value is not False and not is_understood:
                    self._warn_unenforced(name, at)
        return definition

    def _warn_unenforced(self, name: str, place: Place) -> None:
        if name in metamodel.DYNAMIC_ENUM:
            self._problems.warn(place, f"{name} is not enforced, since the enum is dynamic", kind="dynamic enum")
        else:
            self._problems.unenforced(place, name)

    def _entries(self, node: yaml.Node, kind: str, place: Place) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        is_value = kind == "annotation" and not (isinstance(node, yaml.MappingNode) and "value" in self._keys(node))
        if isinstance(node, yaml.MappingNode) and not is_value:
            return self._keys(node)
        if kind in _SHORT_FORMS:
            return {_SHORT_FORMS[kind]: (node, node)}
        if kind in _ELEMENTS and isinstance(node, yaml.ScalarNode) and not _is_null(node):
            advice = f"; did you mean {{range: {node.value}}}?" if kind == "slot_definition" else ""
            self._problems.warn(
                place, f"{node.value} is ignored, since it has no key{advice}", kind="value with no key"
            )
        elif kind in _ELEMENTS and not _is_null(node):
            self._problems.warn(_on(node, place), "expected keys and values here, so this list is ignored")
        elif not _is_null(node):
            self._problems.error(_on(node, place), f"expected keys and values here, found {_words(node)}")
        return {}

    def _keys(self, node: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        self._loader.flatten_mapping(node)
        return {key.value: (key, value) for key, value in node.value}

    def _key(self, name: str, node: yaml.Node, kind: str, place: Place) -> Any:
        key = metamodel.keys_of(kind)[name]
        if name in metamodel.NUMBER_KEYS:
            return self._bound(name, node, place)
        is_read = name in metamodel.ENFORCED[kind] or name == "annotations" or not key.is_many
        if key.range == "anything" or not is_read:
            value = self._anything(node)
            return [value] if key.is_many and key.range == "text" and not isinstance(value, list) else value
        if name not in metamodel.ENFORCED[kind] and key.range == "text" and not isinstance(node, yaml.ScalarNode):
            return str(self._anything(node))
        if not key.is_many:
            return self._value(name, node, key.range, place)
        if key.range in metamodel.ENFORCED and metamodel.name_key(key.range):
            return dict(self._named(name, node, key.range, place))
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        values = (self._value(name, item, key.range, _on(item, place)) for item in items if not _is_null(item))
        return [value for value in values if value is not None]

    def _value(self, name: str, node: yaml.Node, range_: str, place: Place) -> Any:
        if range_ in metamodel.ENFORCED:
            return self.definition(node, range_, place)
        # Text is taken as written: YAML would turn 1.10 into 1.1, 010 into 8 and 12:30 into 750.
        text = node.value if isinstance(node, yaml.ScalarNode) else None
        if text is not None and range_ == "text":
            return text
        if text is not None and range_ == "boolean" and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        if text is not None and range_ == "integer" and re.fullmatch(r"[+-]?[0-9]{1,18}(\.0*)?", text):
            return int(text.partition(".")[0])
        expected = {"text": "text", "boolean": "true or false", "integer": "a whole number"}[range_]
        message = f"{name} must be {expected}, not {_words(node)}"
        is_other_number = range_ == "integer" and isinstance(self._anything(node), int | float)
        if is_other_number or (range_ == "text" and name not in _ESSENTIAL_TEXT):
            self._problems.warn(place, f"{message}, so it is ignored")
        else:
            self._problems.error(place, message)
        return None

    def _bound(self, name: str, node: yaml.Node, place: Place) -> float | str | None:
        # A time is taken as written: YAML 1.1 reads 17:00:00 as a number of seconds.
        if name in periods.PERIOD_KEYS and periods.format_of(node.value):
            return str(node.value)
        value = self._anything(node)
        if isinstance(value, str) and NUMERAL.fullmatch(value):
            if getattr(node, "style", None):
                message = f"{name} is in quotes; it holds as its number here, but not in LinkML's tools"
                self._problems.warn(place, message, kind="a bound in quotes")
            # It may also be unquoted: YAML 1.1 reads 1e3 as text.
            value = int(value) if WHOLE_NUMBER.fullmatch(value) else float(value)
        if type(value) in (int, float) and abs(value) < float("inf"):
            return value  # type: ignore[no-any-return]
        expected = "a finite number, a date or a time" if name in periods.PERIOD_KEYS else "a finite number"
        self._problems.unenforced(place, f"a {name} that is not {expected}")
        return None

    def _named(self, name: str, node: yaml.Node, kind: str, place: Place) -> Iterator[tuple[str, Definition]]:
        """Definitions by name, in any of LinkML's spellings: a mapping, a list of names, or a list of definitions."""
        name_key = metamodel.name_key(kind) or ""
        for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            entries = self._keys(item) if isinstance(item, yaml.MappingNode) else {}
            pairs: list[tuple[yaml.Node, yaml.Node]]
            own_name = entries[name_key][1] if name_key in entries else None
            is_named = isinstance(own_name, yaml.ScalarNode) and not _is_null(own_name)
            if isinstance(item, yaml.ScalarNode):
                pairs = [(item, yaml.ScalarNode(f"{_TAG}null", "", item.start_mark))]
            elif isinstance(item, yaml.SequenceNode):
                message = f"{name} must map each name to its definition, so this list is ignored"
                self._problems.warn(_on(item, place), message)
                continue
            elif own_name and is_named and _is_one(entries, item is node, kind):
                pairs = [(own_name, item)]
            else:
                pairs = list(entries.values())
            for name_node, body in pairs:
                yield name_node.value, self._element(name_node, body, kind, place)

    def _element(self, name_node: yaml.Node, body: yaml.Node, kind: str, place: Place) -> Definition:
        name, at = name_node.value, _on(name_node, place)
        if kind in _ELEMENTS:
            at = at.inside(_ELEMENTS[kind], name)
        if name_node.tag == f"{_TAG}bool":
            message = f"the name {name} is taken as written, but needs quotes: LinkML's tools read it as true or false"
            self._problems.warn(at, message, kind="a name that needs quotes")
        elif not name.strip() and kind in _ELEMENTS:
            self._problems.warn(at, "the name is empty")
        definition = self.definition(body, kind, at)
        if (stated := definition.pop(metamodel.name_key(kind) or "", name)) != name:
            self._problems.error(at, f"it is listed as {name} but calls itself {stated}")
        return definition

    def _anything(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return {name: self._anything(value) for name, (_, value) in self._keys(node).items()}
        if isinstance(node, yaml.SequenceNode):
            return [self._anything(item) for item in node.value]
        if node.tag.removeprefix(_TAG) not in ("null", "bool", "int", "float"):
            return node.value
        try:
            return self._loader.construct_object(node)
        except (ValueError, LookupError):
            return node.value


def _is_one(entries: Mapping[str, object], is_whole_section: bool, kind: str) -> bool:
    """Whether a mapping with the key `name` is one definition, and not several of which one is called so."""
    return not is_whole_section or (kind not in _ELEMENTS and entries.keys() <= metamodel.keys_of(kind).keys())


def _words(node: yaml.Node) -> str:
    if isinstance(node, yaml.ScalarNode):
        return f'"{node.value[:60]}"'
    return "a list" if isinstance(node, yaml.SequenceNode) else "a mapping"
