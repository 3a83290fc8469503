"""Words for error messages: short, and safe to print whatever the data holds."""

from collections.abc import Iterable


def printable(text: str, limit: int) -> str:
    shown = text[:limit]
    if not shown.isprintable():
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    return shown if len(text) <= limit else f"{shown}..."


def quoted(text: str) -> str:
    return f'"{printable(text, 60)}"'


def pointer(*steps: str | int) -> str:
    """A JSON Pointer, as in RFC 6901."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def steps_of(path: str) -> list[str]:
    """The keys and indexes in a JSON Pointer. What stands before the first slash, such as "#", is left out."""
    return [step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[1:]]


def describe(value: object) -> str:
    """The words after "found"."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return f"the string {quoted(value)}"
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge integer"
    if isinstance(value, int | float):
        return f"the number {value}"
    if isinstance(value, list):
        return f"a list of {len(value)} item{'' if len(value) == 1 else 's'}" if value else "an empty list"
    return "an object" if isinstance(value, dict) else f"a Python {type(value).__name__}"


def describe_base64(text: str) -> str:
    """What a string is that should have been base64, and what to do about it."""
    if text[:5].lower() == "data:":
        return "a data: URI; keep only the part after the comma"
    if text.startswith(("http://", "https://")):
        return f"the URL {quoted(text)}; encode the bytes themselves"
    if text.startswith(("b'", 'b"')):
        return "the str() of Python bytes; call .decode() on them instead"
    if " " in text:
        return f"text with spaces, {quoted(text)}; that is prose, so encode it or send it as text"
    if text.isascii() and text.translate(dict.fromkeys(map(ord, "-_=\r\n"), "A")).isalnum():
        return "the URL-safe alphabet; write + for - and / for _"
    return describe(text)


def near_miss(name: str, candidates: Iterable[str], cutoff: float) -> str | None:
    """The candidate most like `name` apart from case and separators, if it is at least `cutoff` (0 to 1) alike."""
    import difflib

    def folded(text: str) -> str:
        return text[:100].lower().replace("_", "").replace("-", "").strip()

    spellings = {folded(candidate): candidate for candidate in sorted(candidates)}
    found = difflib.get_close_matches(folded(name), spellings, 1, cutoff)
    return spellings[found[0]] if found else None
