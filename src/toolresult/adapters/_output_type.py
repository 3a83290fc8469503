"""The class that an MCP tool declares as its output, as a JSON Schema to publish and to check against."""

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler, RootModel, TypeAdapter
from pydantic_core import PydanticSerializationError, core_schema

from .._mcp.output_schema import OutputSchema


class OutputType:
    def __init__(self, cls: Any) -> None:
        self._cls = cls
        self._adapter: TypeAdapter[Any] | None = None
        if not isinstance(cls, type) or not (dataclasses.is_dataclass(cls) or issubclass(cls, BaseModel)):
            raise TypeError(f"output must be a generated class, a pydantic model or a dataclass, not {cls!r}")
        self._schema = self._schema_of(cls)
        if "$ref" in self._schema:
            self._schema = _target(self._schema, self._schema["$ref"]) | {"$defs": self._schema["$defs"]}
        if self._schema.get("type") != "object":
            raise TypeError(f"an outputSchema must describe an object, and that of {cls.__name__} does not")
        self._validator = OutputSchema(self._schema)

    def _schema_of(self, cls: Any) -> Any:
        if issubclass(cls, BaseModel):
            return cls.model_json_schema(cls.model_config.get("serialize_by_alias", True), mode="serialization")
        if hasattr(cls, "json_schema"):
            return cls.json_schema()
        self._adapter = TypeAdapter(cls)
        return self._adapter.json_schema(mode="serialization")

    def check(self, output: Any, data: Any) -> tuple[Any, list[str]]:
        """The structuredContent for an output whose JSON is `data`, and its faults."""
        if self._adapter and isinstance(output, self._cls) and self._validator.faults(data):
            # The schema is pydantic's, which spells some fields, such as a timedelta, in its own way.
            with contextlib.suppress(PydanticSerializationError):
                data = self._adapter.dump_python(output, mode="json", by_alias=True, warnings=False)
        return data, [f"{path}: {fault}" if path else fault for path, fault in self._validator.faults(data)]

    def publisher(self) -> type:
        """In `Annotated[CallToolResult, this]`, it makes both servers publish the schema."""
        schema = self._schema

        class Output(RootModel[Any]):
            @classmethod
            def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
                return handler(source)  # The inherited one warns when FastMCP reads the class as an annotation.

            @classmethod
            def __get_pydantic_json_schema__(cls, _: Any, handler: GetJsonSchemaHandler) -> Any:
                return _registered(schema, handler)

        return Output


def _registered(schema: dict[str, Any], handler: GetJsonSchemaHandler) -> Any:
    """Pydantic fails at a `$ref` that it did not make, so each target becomes one of its own definitions."""
    made: dict[str, str] = {}

    def reference(old: str) -> str:
        if old not in made:
            name = "_".join(old.split("/")[2:])
            handler(core_schema.definitions_schema(core_schema.any_schema(), [core_schema.any_schema(ref=name)]))
            new = handler(core_schema.definition_reference_schema(name))
            made[old] = new["$ref"]
            handler.resolve_ref_schema(new).update(_relinked(_target(schema, old), reference))
        return made[old]

    return _relinked({key: value for key, value in schema.items() if key != "$defs"}, reference)


def _target(schema: dict[str, Any], reference: str) -> Any:
    for step in reference.split("/")[1:]:
        schema = schema[unquote(step).replace("~1", "/").replace("~0", "~")]
    return schema


def _relinked(node: Any, reference: Callable[[str], str]) -> Any:
    if isinstance(node, list):
        return [_relinked(item, reference) for item in node]
    if not isinstance(node, dict):
        return node
    return {k: reference(v) if k == "$ref" and isinstance(v, str) else _relinked(v, reference) for k, v in node.items()}
