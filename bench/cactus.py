"""A cactus plot as SVG: for each time limit, how many cases a tool decides within it."""

from __future__ import annotations

import math
from html import escape

WIDTH, HEIGHT = 340, 250
LEFT, RIGHT, TOP, BOTTOM = 52, 18, 30, 42
PANELS_IN_ROW = 3
LEGEND = 28
COLOURS = ("#0b5cad", "#c2570c")
DASHES = ("none", "6 3")

# For each tool, the seconds that each case it decided took.
Times = dict[str, list[float]]


def plot(suites: dict[str, tuple[int, Times]], timeout: float) -> str:
    """One panel for each suite, given as its number of cases and its times."""
    columns = min(PANELS_IN_ROW, len(suites))
    width, height = columns * WIDTH, math.ceil(len(suites) / columns) * HEIGHT + LEGEND
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for index, tool in enumerate(next(iter(suites.values()))[1]):
        x = LEFT + 70 * index
        parts.append(f'<path d="M{x} 16 h24" {stroke(index)}/>' + label(x + 30, 20, tool, "start"))
    for index, (name, (cases, times)) in enumerate(suites.items()):
        row, column = divmod(index, columns)
        body = panel(name, cases, times, timeout)
        parts.append(f'<g transform="translate({column * WIDTH} {LEGEND + row * HEIGHT})">\n{body}\n</g>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="11">'
    return "\n".join([opening, *parts, "</svg>\n"])


def stroke(tool: int) -> str:
    return f'fill="none" stroke="{COLOURS[tool]}" stroke-width="2" stroke-dasharray="{DASHES[tool]}"'


def label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="#222">{escape(text)}</text>'


def panel(name: str, cases: int, times: Times, timeout: float) -> str:
    lowest, highest = -3, max(0, math.ceil(math.log10(timeout)))

    def x_of(count: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * count / cases

    def y_of(seconds: float) -> float:
        exponent = min(highest, math.log10(max(seconds, 10.0**lowest)))
        return TOP + (HEIGHT - TOP - BOTTOM) * (highest - exponent) / (highest - lowest)

    parts = [f'<g font-weight="bold" font-size="13">{label(x_of(cases / 2), 18, name)}</g>']
    for exponent in range(lowest, highest + 1):
        y = y_of(10.0**exponent)
        parts.append(f'<path d="M{LEFT} {y:.1f} H{WIDTH - RIGHT}" stroke="#ddd"/>')
        parts.append(label(LEFT - 6, y + 4, f"{10**exponent} s" if exponent >= 0 else f"{10**(exponent + 3)} ms", "end"))
    for count in sorted({round(cases * quarter / 4) for quarter in range(5)}):
        parts.append(label(x_of(count), HEIGHT - BOTTOM + 15, str(count)))
    parts.append(label(x_of(cases / 2), HEIGHT - BOTTOM + 30, "cases decided, each within the time"))
    for index, seconds in enumerate(times.values()):
        points = " ".join(f"{x_of(count):.1f},{y_of(time):.1f}" for count, time in enumerate(sorted(seconds), 1))
        parts.append(f'<polyline points="{points}" {stroke(index)}/>')
    return "\n".join(parts)
