"""What a range looks like in Python: its annotation, and the test of an attribute."""

from collections.abc import Container

from ..._model import AnyOf, DictOf, Instance, JsonObject, JsonValue, ListOf, Model, Nested, Range, Scalar
from ..._names import snake_case, type_name
from ..words import takes_all_base64
from .source import TRUE, Test, both, call, comparison, either, literal, within

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
_FORMATS = {"date": "is_date", "date-time": "is_datetime", "time": "is_time", "uri": "is_uri"}
_PARSERS = {"date": "as_date", "date-time": "as_datetime", "time": "as_time"}


class Expressions:
    """Also collects the imports and the module-level constants that its expressions refer to."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.used: set[str] = set()
        self.constants: dict[str, str] = {}

    def use(self, name: str) -> str:
        self.used.add(name)
        return name

    def named(self, element: str) -> str:
        """The Python name of a class or an enum."""
        return self.use(self._model.type_names[element])

    def borrowed_imports(self) -> list[str]:
        """What stands behind `from toolresult_types import`, for the borrowed names that were used."""
        imports = []
        for element, original in self._model.borrowed.items():
            name = self._model.type_names[element]
            if name in self.used:
                imports.append(name if name == original else f"{original} as {name}")
        return sorted(imports)

    def builtin(self, name: str, hidden: Container[str]) -> str:
        """In a class with a field named `list`, only `builtins.list` still means the type."""
        return f"{self.use('builtins')}.{name}" if name in hidden else name

    def annotation(self, range_: Range, hidden: Container[str] = ()) -> str:
        return " | ".join(dict.fromkeys(self._types(range_, hidden)))

    def definition(self, range_: Range) -> str:
        """The right-hand side of a type alias."""
        match range_:
            case Scalar(choices=choices) if choices:
                return f"{self.use('Literal')}[{', '.join(map(literal, choices))}]"
            case Instance(members=members):
                return " | ".join(self._families(members))
            case AnyOf(options):
                return " | ".join(dict.fromkeys(map(self.definition, options)))
            case JsonObject():
                return self.annotation(JsonObject())
        return self.annotation(range_)

    def _types(self, range_: Range, hidden: Container[str] = ()) -> list[str]:
        def builtin(name: str) -> str:
            return self.builtin(name, hidden)

        match range_:
            case Scalar(choices=None):
                return [builtin(_TYPES[range_.kind])]
            case Scalar() if not self._model.is_whole_enum(range_):
                return [self.definition(range_)]
            case JsonValue():
                return [self.use("Any")]
            case JsonObject(""):
                return [f"{builtin('dict')}[{builtin('str')}, {self.use('Any')}]"]
            case ListOf(item):
                return [f"{builtin('list')}[{self.annotation(item, hidden)}]"]
            case DictOf(item):
                return [f"{builtin('dict')}[{builtin('str')}, {self.annotation(item, hidden)}]"]
            case Nested(item):
                return [*self._types(item, hidden), f"{builtin('list')}[{self.use('Any')}]"]
            case AnyOf(options):
                return [name for option in options for name in self._types(option, hidden)]
            case Instance(name, members) if name in self._model.classes:
                return self._families((name, *members))
            case Instance(name, members) if (
                name not in self._model.aliases or self._model.aliases[name].range != range_
            ):
                return self._families(members)
        return [self.named(range_.name)]

    def _families(self, classes: tuple[str, ...]) -> list[str]:
        """The classes without those that inherit from another of them."""
        names = dict.fromkeys(classes)
        tops = (name for name in names if not any(ancestor in names for ancestor in self._model.ancestors(name)))
        return [self.named(name) for name in tops]

    def test(self, range_: Range, value: str, level: int = 0) -> Test:
        """Whether `value` is a valid attribute. For a range without instances, also whether it is valid JSON."""
        item = loop_name("item", level)
        match range_:
            case Scalar():
                return self._scalar_test(range_, value)
            case JsonObject():
                return call(f"isinstance({value}, dict)")
            case JsonValue(takes_lists):
                return TRUE if takes_lists else ~call(f"isinstance({value}, list)")
            case Instance():
                return call(f"isinstance({value}, {self.annotation(range_)})")
            case ListOf() | DictOf() | Nested():
                items = {ListOf: value, DictOf: f"{value}.values()", Nested: f"_rt.flattened({value})"}[type(range_)]
                each = self.test(range_.item, item, level + 1)
                rest = TRUE if each == TRUE else call(f"all({each} for {item} in {items})")
                return both([self.container_test(range_, value), rest])
            case AnyOf(options):
                return self._options_test(options, value, level)

    def _options_test(self, options: tuple[Range, ...], value: str, level: int) -> Test:
        """Those that only ask for a Python type share one `isinstance`."""
        typed = tuple(option for option in options if isinstance(option, Instance) or _is_any_string(option))
        joined = [call(f"isinstance({value}, {self.annotation(AnyOf(typed))})")] if typed else []
        return either([*joined, *(self.test(option, value, level) for option in options if option not in typed)])

    def container_test(self, range_: ListOf | DictOf | Nested, value: str) -> Test:
        """Like `test`, without the items."""
        if isinstance(range_, Nested):
            return TRUE
        shape = f"isinstance({value}, list)" if isinstance(range_, ListOf) else f"_rt.is_object({value})"
        tests = [call(shape), within(f"len({value})", range_.minimum or None, range_.maximum)]
        if isinstance(range_, ListOf) and range_.has_unique_items:
            tests.append(~call(f"_rt.repeated_items({value})"))
        return both(tests)

    def _scalar_test(self, scalar: Scalar, value: str) -> Test:
        if scalar.choices is None:
            is_number = scalar.kind in ("integer", "number")
            tests = [
                call(f"_rt.is_{scalar.kind}({value})" if is_number else f"isinstance({value}, {_TYPES[scalar.kind]})")
            ]
        elif len(scalar.choices) == 1:
            tests = [comparison(value, "==", literal(scalar.choices[0]))]
        elif self._model.is_whole_enum(scalar):
            values = f"{self.use('get_args')}({self.named(scalar.name)})"
            tests = [comparison(value, "in", self._constant(scalar, "values", values))]
        else:
            tests = [comparison(value, "in", literal(scalar.choices))]
        if scalar.format:
            tests.append(call(f"{self.use('_formats')}.{_FORMATS[scalar.format]}({value})"))
        if scalar.format and (scalar.earliest or scalar.latest):
            tests.append(self._period_test(scalar, f"_formats.{_PARSERS[scalar.format]}", value))
        if scalar.pattern is not None:
            library = self.use("regex" if scalar.needs_regex else "re")
            pattern = self._constant(scalar, "pattern", f"{library}.compile({literal(scalar.pattern)})")
            quick = takes_all_base64(scalar)
            tests.append(call(f"_rt.matches_base64({pattern}, {value})" if quick else f"{pattern}.search({value})"))
        return both([*tests, within(value, scalar.minimum, scalar.maximum)])

    def _period_test(self, scalar: Scalar, parse: str, value: str) -> Test:
        earliest = scalar.earliest and self._constant(scalar, "bound", f"{parse}({literal(scalar.earliest)})")
        latest = scalar.latest and self._constant(scalar, "bound", f"{parse}({literal(scalar.latest)})")
        return within(f"{parse}({value})", earliest, latest)

    def _constant(self, scalar: Scalar, suffix: str, source: str) -> str:
        """`constants` has each name by its source."""
        if source not in self.constants:
            stem = f"_{snake_case(type_name(scalar.name))}_{suffix}".upper()
            self.constants[source] = self.use(f"{stem}_{len(self.constants) + 1}" if stem in self.used else stem)
        return self.constants[source]


def _is_any_string(range_: Range) -> bool:
    return isinstance(range_, Scalar) and range_ == Scalar(range_.name, "string")


def loop_name(stem: str, level: int) -> str:
    return f"{stem}{level}" if level else stem
