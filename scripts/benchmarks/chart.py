"""A bar chart of the ratios over mcp-types, as SVG."""

import math

from .classes import LIMIT, OFFICIAL, OURS, Measurement
from .measure import times

_LABELS, _TOP, _ROW, _PER_DOUBLING = 200, 56, 38, 48
_COLOURS = {OURS: "#2463b8", LIMIT: "#a9b1ba"}


def _length(ratio: float) -> float:
    """That of a loss is negative."""
    return round(math.log2(ratio) * _PER_DOUBLING, 1)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def chart(measurements: list[Measurement]) -> str:
    bottom = _TOP + _ROW * len(measurements)
    lengths = [_length(measurement.ratio(name)) for measurement in measurements for name in _COLOURS]
    axis = round(_LABELS - min(0, *lengths))
    width = round(axis + max(_length(16), *lengths)) + 60
    shapes = [_text(12, 22, f"Times as fast as {OFFICIAL} (log scale; a bar to the left is slower)")]
    for index, (name, colour) in enumerate(_COLOURS.items()):
        shapes.append(f'<rect x="{12 + 100 * index}" y="32" width="11" height="11" fill="{colour}"/>')
        shapes.append(_text(28 + 100 * index, 42, name))
    for row, measurement in enumerate(measurements):
        top = _TOP + row * _ROW
        shapes.append(_text(_LABELS - 8, top + 19, f"{measurement.case}, {measurement.operation}", "end"))
        for index, (name, colour) in enumerate(_COLOURS.items()):
            ratio, y = measurement.ratio(name), top + index * 15
            start, end = sorted([axis, round(axis + _length(ratio), 1)])
            shapes.append(f'<rect x="{start}" y="{y}" width="{end - start:.1f}" height="14" fill="{colour}"/>')
            shapes.append(_text(end + 4, y + 11, times(ratio)))
    shapes.append(f'<path d="M{axis} {_TOP - 4}V{bottom}" stroke="#333"/>')
    shapes.append(_text(axis, bottom + 14, f"1x = {OFFICIAL}", "middle"))
    size = f'width="{width}" height="{bottom + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *shapes, "</svg>", ""])
