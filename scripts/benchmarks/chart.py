"""A bar chart of the ratios over mcp-types, as SVG."""

import math

from .classes import LIMIT, OFFICIAL, OURS, Measurement

_LEFT, _TOP, _ROW, _PER_DOUBLING = 200, 56, 38, 90
_COLOURS = {OURS: "#2463b8", LIMIT: "#a9b1ba"}


def _x(ratio: float) -> float:
    return round(_LEFT + math.log2(ratio) * _PER_DOUBLING, 1)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'


def chart(measurements: list[Measurement]) -> str:
    bottom = _TOP + _ROW * len(measurements)
    width = round(max(_x(16), *(_x(m.ratio(name)) for m in measurements for name in _COLOURS))) + 60
    shapes = [_text(12, 22, f"Times as fast as {OFFICIAL} (log scale; longer is better)")]
    for index, (name, colour) in enumerate(_COLOURS.items()):
        shapes.append(f'<rect x="{12 + 100 * index}" y="32" width="11" height="11" fill="{colour}"/>')
        shapes.append(_text(28 + 100 * index, 42, name))
    for row, measurement in enumerate(measurements):
        top = _TOP + row * _ROW
        shapes.append(_text(_LEFT - 8, top + 19, f"{measurement.case}, {measurement.operation}", "end"))
        for index, (name, colour) in enumerate(_COLOURS.items()):
            ratio, y = measurement.ratio(name), top + index * 15
            start, end = sorted([_LEFT, _x(ratio)])
            shapes.append(f'<rect x="{start}" y="{y}" width="{end - start:.1f}" height="14" fill="{colour}"/>')
            shapes.append(_text(end + 4, y + 11, f"{ratio:.1f}x"))
    shapes.append(f'<path d="M{_LEFT} {_TOP - 4}V{bottom}" stroke="#333"/>')
    shapes.append(_text(_LEFT, bottom + 14, f"1x = {OFFICIAL}", "middle"))
    size = f'width="{width}" height="{bottom + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *shapes, "</svg>", ""])
