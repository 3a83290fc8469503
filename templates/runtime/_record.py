"""What every generated class has in common."""

import contextlib
import dataclasses
import functools
import reprlib
from typing import Any, ClassVar, Self

from ._error import ValidationError
from ._json import MAX_DEPTH, TOO_DEEP, check_json, parse, write

Keys = frozenset[str]
Names = tuple[str, ...]
Depth = int
"""How many lists and objects are around a value. It stays below 0 in data that is known to be JSON."""

PARSED = -2 * MAX_DEPTH
"""The depth at which such data starts."""

_SHORT = reprlib.Repr()
_SHORT.maxstring = 80
_SHORT.maxother = 400
_SHORT.maxlevel = 3


class Record:
    __slots__ = ()

    _NAME: ClassVar[str]
    _KEYS: ClassVar[Keys]
    _DEFINITIONS: ClassVar[Names]

    @classmethod
    def _read(cls, data: Any, depth: Depth) -> Self:
        """Check data, and build an instance without checking it again in the constructor."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The JSON-ready form, with wire keys and without absent fields."""
        raise NotImplementedError

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Check parsed JSON and build an instance. Free-form objects are shared with `data`, not copied."""
        try:
            try:
                return cls._read(data, 0)
            except Exception:
                # Whatever went wrong, a value that JSON cannot hold is the first thing to report.
                check_json(data)
                raise
        except RecursionError:
            raise ValidationError(TOO_DEEP) from None

    @classmethod
    def from_json(cls, text_or_bytes: str | bytes | bytearray) -> Self:
        """Parse JSON text, check it and build an instance."""
        try:
            return cls._read(parse(text_or_bytes), PARSED)
        except RecursionError:
            raise ValidationError(TOO_DEEP) from None

    def to_json(self) -> str:
        """Compact JSON text. NaN and the infinities become null."""
        try:
            return write(self.to_dict())
        except RecursionError:
            raise ValidationError(TOO_DEEP) from None

    @classmethod
    def from_yaml(cls, text_or_bytes: str | bytes | bytearray) -> Self:
        """Parse one YAML document, check it and build an instance.

        It is read as YAML 1.2. An unquoted value that then does not fit its slot is read as 1.1's text or boolean.
        """
        from . import _yaml  # PyYAML takes longer to import than all the rest.

        data = _yaml.parse(text_or_bytes)
        with contextlib.suppress(ValidationError):
            return cls.from_dict(data)
        from . import _faults, _yaml_1_1

        target = _faults.targets[cls._NAME]
        node = _yaml.first_node(text_or_bytes if isinstance(text_or_bytes, str) else bytes(text_or_bytes))
        data = _yaml_1_1.fitted(target.without_type(data), node, functools.cache(_yaml.children_of), target.faults)
        return cls.from_dict(data)

    def to_yaml(self) -> str:
        """What `to_json` writes, as YAML."""
        from . import _yaml

        return _yaml.write(parse(self.to_json()))

    @classmethod
    def json_schema(cls) -> dict[str, Any]:
        """A self-contained JSON Schema of this class, fit to be a tool's `outputSchema`."""
        from ._json_schema import self_contained

        return self_contained(cls._DEFINITIONS)

    def __repr__(self) -> str:
        record: Any = self
        values = ((field.name, getattr(self, field.name)) for field in dataclasses.fields(record) if field.init)
        shown = (f"{name}={_SHORT.repr(v)}" for name, v in values if v is not None and (v or name != "extra"))
        return f"{type(self).__name__}({', '.join(shown)})"
