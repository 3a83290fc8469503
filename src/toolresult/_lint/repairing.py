"""Repair what was found in a file or came from a server. It may be a JSON-RPC answer, or hold what JSON cannot."""

import math
from typing import Any

from toolresult_files.findings import Finding, Place
from toolresult_types import CallToolResult, ValidationError
from toolresult_types._support import MAX_DEPTH, TOO_DEEP, describe, pointer

from .._content.blocks import IS_ERROR, ORIGINAL_KEY
from .._content.payload import BYTES, read_payload, well_formed
from .._convert.outputs import stored_value
from .._mcp.faults import REPAIRED_LINTS, text_block
from .._mcp.nodes import is_valid, meant_key
from .._mcp.repair import Repair, repair_in_place
from .._result import ToolResult, written_for_mcp
from .classes import RESULT, STORED, is_stored_form


def repaired(value: Any) -> tuple[CallToolResult, list[Repair]]:
    """`value` is a result or a JSON-RPC answer, as plain data. Raises ValidationError if it is neither."""
    repairs: list[Repair] = []
    data = _json_copy(value, "", 0, repairs)
    data, path = _unwrapped(data, "", repairs)
    result, further_repairs = repair_in_place(data, path)
    return result, repairs + further_repairs


def repaired_with_findings(value: Any, place: Place) -> tuple[CallToolResult, list[Finding]]:
    result, repairs = repaired(value)
    findings = []
    for path, words, rule in repairs:
        is_key = rule in REPAIRED_LINTS and REPAIRED_LINTS[rule].is_about_key
        findings.append(place.at(path).warning(rule, words, is_key=is_key))
    return result, findings


def _json_copy(value: Any, path: str, depth: int, repairs: list[Repair]) -> Any:
    if depth > MAX_DEPTH:
        raise ValidationError(TOO_DEEP)
    if isinstance(value, dict) and all(type(key) is str and well_formed(key) == key for key in value):
        return {key: _json_copy(item, path + pointer(key), depth + 1, repairs) for key, item in value.items()}
    if isinstance(value, list):
        return [_json_copy(item, f"{path}/{index}", depth + 1, repairs) for index, item in enumerate(value)]
    is_json = isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value))
    if is_json or (isinstance(value, str) and well_formed(value) == value):
        return value
    repairs.append(Repair(path, "wrote it as JSON can hold it"))
    if isinstance(value, tuple):
        return _json_copy(list(value), path, depth, repairs)
    if isinstance(value, BYTES):
        return read_payload(value)[0].base64()
    return stored_value(value, "result")


def _unwrapped(data: Any, path: str, repairs: list[Repair]) -> tuple[dict[str, Any], str]:
    """The result that the data is or stands for, and its path."""
    fields = data if isinstance(data, dict) else {}
    is_answer = "jsonrpc" in fields or (len(fields) > 1 and fields.keys() <= {"id", "result", "error"})
    if is_answer and (error := fields.get("error")) is not None:
        repairs.append(Repair(f"{path}/error", "made a failure of this JSON-RPC error"))
        message = error.get("message") if isinstance(error, dict) else None
        return {"content": [text_block(message or error)], IS_ERROR: True, "_meta": {ORIGINAL_KEY: error}}, path
    if is_answer and "result" in fields:
        return _unwrapped(fields["result"], f"{path}/result", repairs)
    if is_stored_form(fields) or ("content" not in fields and is_valid(fields, STORED)):
        repairs.append(Repair(path, "wrote this stored ToolResult as an MCP result"))
        result, _ = written_for_mcp(ToolResult.from_dict(fields), None, trust_audience=False)
        return result.to_dict(), path
    if not any(_is_results_key(key, value) for key, value in fields.items()):
        found = "an object without content" if isinstance(data, dict) else describe(data)
        raise ValidationError(f"expected a tool result, found {found}")
    return fields, path


def _is_results_key(key: str, value: Any) -> bool:
    meant = meant_key(key, RESULT, 0.8 if isinstance(value, list) else 1)
    return meant is not None and meant != "_meta"
