"""Speed-ups as an SVG chart: a group of bars for each program, and for the means."""

import math
from html import escape

from .report import Table, ratios

WIDTH, HEIGHT = 960, 410
LEFT, RIGHT, TOP, BOTTOM = 56, 950, 64, 344
RIVAL_COLOURS = ["#b8c4d0", "#8496a8", "#56687a", "#c9b99b", "#9c8a66"]
SPROF_COLOURS = ["#d9480f", "#f08c00", "#a61e4d", "#862e9c"]


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def colours_of(variants: list[str]) -> list[str]:
    rival, own = iter(RIVAL_COLOURS * len(variants)), iter(SPROF_COLOURS * len(variants))
    return [next(own if name.startswith("sprof") else rival) for name in variants]


def svg(table: Table) -> str:
    variants = table.variants[1:]
    colours = colours_of(variants)
    gains = {name: [100 * (r - 1) for r in row] for name, row in ratios(table, lambda result: result.speedup).items()}
    values = [0, 1, *(gain for row in gains.values() for gain in row)]
    step = 5 * math.ceil((max(values) - min(values)) / 40)
    low, high = step * math.floor(min(values) / step), step * math.ceil(max(values) / step)

    def y_of(gain: float) -> float:
        return BOTTOM - (gain - low) / (high - low) * (BOTTOM - TOP)

    parts = [box(0, 0, WIDTH, HEIGHT, "white"), text(LEFT, 20, "start", f"Speed-up over -O2, {table.compiler}")]
    x = float(LEFT)
    for name, colour in zip(variants, colours):
        parts += [box(x, 33, 12, 12, colour), text(x + 17, 43, "start", name)]
        x += 40 + 7 * len(name)
    for gain in range(low, high + 1, step):
        parts.append(box(LEFT, y_of(gain), RIGHT - LEFT, 1, "#e3e3e3" if gain else "#333"))
        parts.append(text(LEFT - 6, y_of(gain) + 4, "end", f"{gain:+d}%" if gain else "0"))
    slot = (RIGHT - LEFT) / len(gains)
    bar = 0.8 * slot / len(variants)
    for index, (name, row) in enumerate(gains.items()):
        x = LEFT + slot * (index + 0.1)
        for column, (value, colour) in enumerate(zip(row, colours)):
            parts.append(box(x + column * bar, y_of(max(value, 0)), bar, abs(y_of(value) - y_of(0)), colour))
        turn = f"translate({x + 0.5 * slot:.1f} {BOTTOM + 12}) rotate(-35)"
        parts.append(f'<g transform="{turn}">{text(0, 0, "end", name)}</g>')
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>\n"])
