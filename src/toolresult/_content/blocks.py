"""One part as an MCP block, and back."""

from typing import Any

from toolresult_types import ValidationError

from . import mime as _mime
from .parts import MEDIA_TYPES, Part, checked_parts, url_of
from .payload import as_base64, head, is_data_uri, read_payload

Block = dict[str, Any]
"""An MCP block. Until `encoded` has seen it, its `data` or `blob` may be raw bytes."""

# What MCP has no field for travels under these keys of a block's _meta.
NAME = "toolresult/name"
PART_TYPE = "toolresult/type"
EXTRA = "toolresult/extra"

_HINTS = ("annotations", "_meta")


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def meta_of(block: Block) -> dict[str, Any]:
    return block.get("_meta") or {}


def with_meta(block: Block, added: dict[str, Any]) -> Block:
    """A copy with those of the `added` keys that have a value."""
    added = {key: value for key, value in added.items() if value}
    return block | {"_meta": meta_of(block) | added} if added else block


def without_meta(block: Block, *keys: str) -> Block:
    if meta_of(block).keys().isdisjoint(keys):
        return block
    kept = {key: value for key, value in meta_of(block).items() if key not in keys}
    return _without(block, "_meta") | ({"_meta": kept} if kept else {})


def is_for_model(block: Block) -> bool:
    audience = (block.get("annotations") or {}).get("audience")
    return not audience or "assistant" in audience


def is_blank(block: Block) -> bool:
    return block["type"] == "text" and not block["text"].strip()


def file_name(uri: str) -> str | None:
    from urllib.parse import unquote

    path = "" if is_data_uri(uri) else uri.partition("#")[0].partition("?")[0]
    return unquote(path.rpartition("/")[2]) or None


def own_uri(name: str | None, index: int) -> str:
    """MCP wants an address for every file. The index keeps those of one result apart."""
    from urllib.parse import quote

    return f"toolresult:///{index}/{quote(name or '', safe='')}"


def encoded(block: Block) -> Block:
    if isinstance(block.get("data"), bytes):
        return block | {"data": as_base64(block["data"])}
    if block["type"] == "resource" and isinstance(block["resource"].get("blob"), bytes):
        return block | {"resource": block["resource"] | {"blob": as_base64(block["resource"]["blob"])}}
    return block


def to_block(part: Part, index: int) -> Block:
    """The block for a checked part, which is the result's `index`th."""
    if part["type"] == "mcp":
        return dict(part["block"])
    if part["type"] == "image_url":
        details = part["image_url"] if isinstance(part["image_url"], dict) else {}
        part = {"type": "image", "url": url_of(part), "detail": details.get("detail")}
    if part["type"] not in MEDIA_TYPES:
        return part
    rest = {key: value for key, value in part.items() if value is not None}
    kind, name, payload = rest.pop("type"), rest.pop("name", None), rest.pop("data", None)
    mime = rest.pop("mime", rest.pop("mimeType", None))
    if payload is None and not is_data_uri(part["url"]):
        return _link(kind, name, mime, rest)
    if payload is None:
        payload, stated = read_payload(rest.pop("url"))
        mime = stated or mime
    if kind != "file":
        mime = _mime.actual_type(head(payload), None, name) if mime is None else mime
        return with_meta({"type": kind} | rest | {"data": payload, "mimeType": mime}, {NAME: name})
    uri = rest.pop("uri") if "uri" in rest else own_uri(name, index)
    resource = {"uri": uri, "blob": payload} | ({} if mime is None else {"mimeType": mime})
    block = {"type": "resource"} | rest | {"resource": resource}
    return with_meta(block, {NAME: None if name == file_name(uri) else name})


def _link(kind: str, name: str | None, mime: str | None, rest: dict[str, Any]) -> Block:
    url = rest["url"]
    link = {"type": "resource_link", "uri": url, "name": name or file_name(url) or url}
    link |= ({} if mime is None else {"mimeType": mime}) | {key: rest[key] for key in _HINTS if key in rest}
    return with_meta(link, {PART_TYPE: kind, NAME: name, EXTRA: _without(rest, "url", *_HINTS)})


def to_part(block: Block, index: int) -> Part:
    """The plainest part that gives exactly this block back."""
    part = _plain_part(block, index)
    try:
        if encoded(to_block(checked_parts([part])[0], index)) == block:
            return part
    except ValidationError:
        pass  # No other part has this block's shape.
    return block if block["type"] in ("resource", "resource_link") else {"type": "mcp", "block": block}


def _plain_part(block: Block, index: int) -> Part:
    meta, rest = meta_of(block), without_meta(block, NAME, PART_TYPE, EXTRA)
    match block:
        case {"type": "image" | "audio", "mimeType": mime}:
            found = {"mime": mime, "name": meta.get(NAME)}
            rest = _without(rest, "mimeType")
        case {"type": "resource", "resource": {"blob": blob, "uri": uri} as resource}:
            name = meta.get(NAME, file_name(uri))
            own = isinstance(name, str | None) and uri == own_uri(name, index)
            found = {"data": blob, "mime": resource.get("mimeType"), "name": name, "uri": None if own else uri}
            rest = _without(rest, "resource") | {"type": "file"}
        case {"type": "resource_link", "uri": uri} if PART_TYPE in meta and isinstance(meta.get(EXTRA, {}), dict):
            found = {"url": uri, "mime": block.get("mimeType"), "name": meta.get(NAME)}
            rest = meta.get(EXTRA, {}) | _without(rest, "uri", "name", "mimeType") | {"type": meta[PART_TYPE]}
        case _:
            return block
    return rest | {key: value for key, value in found.items() if value is not None}


def _without(mapping: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}
