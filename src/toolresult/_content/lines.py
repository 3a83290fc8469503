"""Keep a name on its line. If it could start another, it could pass for a label of ours."""

_SYMBOLS = str.maketrans("\n\r\v\f\x85\u2028\u2029", "\u240a\u240d\u240b\u240c\u2424\u2424\u2424")
_LINE_BREAKS = str.maketrans("\u240a\u240d\u240b\u240c", "\n\r\v\f")


def one_line(text: str) -> str:
    """Each line break becomes Unicode's symbol for it."""
    return text if text.isprintable() else text.translate(_SYMBOLS)


def with_line_breaks(text: str) -> str:
    return text.translate(_LINE_BREAKS)
