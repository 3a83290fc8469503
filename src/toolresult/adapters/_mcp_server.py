"""The mcp SDK's server, and FastMCP."""

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import unquote

from mcp.types import CallToolResult, Result
from pydantic import BaseModel, GetCoreSchemaHandler, GetJsonSchemaHandler, RootModel, TypeAdapter
from pydantic_core import PydanticSerializationError, core_schema

from toolresult_types._support import steps_of

from .._content.attributes import Attributes
from .._content.blocks import STRUCTURED_CONTENT
from .._content.items import NO_OUTPUT, Content, Text, is_blank
from .._content.warning import warn
from .._convert.class_names import FASTMCP_TOOL_RESULT, is_one_of
from .._convert.mcp_objects import wire_form
from .._convert.values import Returned, read_value, result_in
from .._fit.store import Spill
from .._mcp.output_schema import OutputSchema
from .._mcp.write import call_tool_result, unseen_parts_warning
from .._proxy.fitting import Kept, fit_result
from .._proxy.options import Options
from .._result import ToolResult
from ._frameworks import FASTMCP
from ._wrapping import Tool, name_of, wrapped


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

    def fits(self, data: Any) -> bool:
        return not self._validator.faults(data)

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
    for step in steps_of(unquote(reference)):
        schema = schema[step]
    return schema


def _relinked(node: Any, reference: Callable[[str], str]) -> Any:
    if isinstance(node, list):
        return [_relinked(item, reference) for item in node]
    if not isinstance(node, dict):
        return node
    return {k: reference(v) if k == "$ref" and isinstance(v, str) else _relinked(v, reference) for k, v in node.items()}


def adapt(
    function: Tool,
    output: type | None,
    protocol: str | None,
    options: Options | None,
    spill: Spill | None,
    trust_audience: bool,
) -> Tool:
    declared = None if output is None else OutputType(output)
    FASTMCP.refuse_if_old("for_mcp")

    def finish(value: Any, arguments: object) -> Any:
        FASTMCP.refuse_if_old("for_mcp")  # The server may be imported after its tools.
        is_own_result = isinstance(value, CallToolResult) or is_one_of(value, [FASTMCP_TOOL_RESULT])
        if is_own_result and options is not None:
            result, losses = fit_result(wire_form(value), options, protocol, spill)
            if not losses:
                return value
        elif is_own_result or isinstance(value, Result):
            return value
        else:
            # A declared class may have the keys of a result.
            is_declared_dict = declared and isinstance(value, dict) and result_in(value) and declared.fits(value)
            returned = read_value(ToolResult(value) if is_declared_dict else value)
            content = _content(returned, declared, trust_audience)
            result = call_tool_result(content, protocol, trust_audience).to_dict()
            losses = [*content.losses, *unseen_parts_warning(content, trust_audience)]
            if options is not None:
                result, changes = _fitted(result, options, protocol, spill, is_declared=declared is not None)
                losses += changes
        warn((f"tool {name_of(function)}: {loss}" for loss in losses if not isinstance(loss, Kept)), function)
        return CallToolResult.model_validate(result)

    annotated: Any = Annotated
    return wrapped(function, finish, annotated[CallToolResult, declared.publisher()] if declared else CallToolResult)


def _fitted(
    result: dict[str, Any], options: Options, protocol: str | None, spill: Spill | None, *, is_declared: bool
) -> tuple[dict[str, Any], list[str]]:
    """Data that no schema declares is only our copy of the text, and must not carry it past the limits."""
    fitted, changes = fit_result(result, options, protocol, spill)
    if not is_declared and fitted["content"] != result["content"]:
        fitted.pop(STRUCTURED_CONTENT, None)
    return fitted, changes


def _content(returned: Returned, declared: OutputType | None, trust_audience: bool) -> Content:
    """A hidden output stays on the server, unless the tool declares it."""
    result = returned.attributes()
    if declared and result.success:
        return _declared_content(returned, declared)
    content = returned.for_mcp(with_hidden_output=False)
    if not content.items and not content.failed:
        content.items = [Text(NO_OUTPUT)]
    # Strict clients hide the message of a failure whose structuredContent breaks the schema. Others show a model the
    # structuredContent and nothing else, so it must say all that the blocks do. FastMCP takes only an object.
    block_count = sum(item.for_model or trust_audience for item in content.items)
    if content.failed or block_count != 1 or not isinstance(content.leading_data(), dict):
        content.data = None
    return content


def _declared_content(returned: Returned, declared: OutputType) -> Content:
    result = returned.attributes()
    content = returned.for_mcp()
    content.hides_data = False
    content.data, faults = declared.check(result.output, content.data)
    if faults:
        error = f"The tool's output does not fit its schema: {'; '.join(faults)}"
        return Returned(
            Attributes(success=False, error=error, metadata=result.metadata, content=result.content)
        ).for_mcp()
    if all(map(is_blank, content.items)):
        # With nothing to read, a client would show its model the structuredContent.
        content.items = [Text(NO_OUTPUT)]
    return content
