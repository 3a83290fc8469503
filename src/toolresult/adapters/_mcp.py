"""The mcp SDK's server, and FastMCP."""

from typing import Annotated, Any

from mcp.types import CallToolResult, Result

from .._content.attributes import attributes_of
from .._content.items import Content
from .._content.warning import warn
from .._convert.class_names import FASTMCP_TOOL_RESULT, is_one_of
from .._convert.values import ConvertedResult
from .._fit.store import Spill
from .._mcp.write import call_tool_result
from .._proxy.options import Options
from .._proxy.results import fit_result
from .._result import content_for_mcp
from .._returned import result_of
from ._frameworks import FASTMCP
from ._output_type import OutputType
from ._wrapping import Tool, name_of, wrapped


def adapt(
    function: Tool, output: type | None, protocol: str | None, options: Options | None, spill: Spill | None
) -> Tool:
    declared = None if output is None else OutputType(output)
    has_warned = FASTMCP.warn_if_old(function)

    def finish(value: Any, arguments: object) -> Any:
        nonlocal has_warned
        has_warned = has_warned or FASTMCP.warn_if_old(function)  # The server may be imported after its tools.
        if isinstance(value, Result) or is_one_of(value, [FASTMCP_TOOL_RESULT]):
            return value
        content = _content("null" if value is None else value, declared)
        result, losses = call_tool_result(content, protocol).to_dict(), list(content.losses)
        if options is not None:
            result, changes = fit_result(result, options, protocol, spill)
            losses += changes
        warn((f"tool {name_of(function)}: {loss}" for loss in losses), function)
        return CallToolResult.model_validate(result)

    annotated: Any = Annotated
    return wrapped(function, finish, annotated[CallToolResult, declared.publisher()] if declared else CallToolResult)


def _content(value: Any, declared: OutputType | None) -> Content:
    wrapper = result_of(value)
    result, content = attributes_of(wrapper), content_for_mcp(wrapper)
    if declared and not content.failed:
        content.data, faults = declared.check(result.output, content.data)
        if not faults:
            return content
        error = f"The tool's output does not fit its schema: {'; '.join(faults)}"
        failure = result._replace(output=None, success=False, error=error, model_output=None)
        return ConvertedResult(failure).for_mcp()
    # Strict clients hide the message of a failure whose structuredContent breaks the schema. Others show a model the
    # structuredContent in place of the text, so it must hide nothing. FastMCP takes only an object.
    if content.failed or result.model_output is not None or not isinstance(content.leading_data(), dict):
        content.data = None
    return content
