"""Draws the ratios in a results file as an SVG bar chart: python chart.py results.json > chart.svg."""

import json
import math
import sys
from html import escape
from pathlib import Path

LEFT, WIDTH, TOP, ROW = 110, 560, 36, 24
LOW, HIGH = 0.5, 16
BAR = "#0072b2"


def position(ratio: float) -> float:
    """Places a ratio on the logarithmic axis."""
    return round(LEFT + WIDTH * math.log(ratio / LOW) / math.log(HIGH / LOW), 1)


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    """Returns a label."""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(content)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    """Returns a filled rectangle."""
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def main(path: Path) -> None:
    """Prints a bar from 1x, and the name of the peer, for each of the main workloads, which have a target."""
    results = [r for r in json.loads(path.read_text())["results"] if r["target"] and r["ratio"]]
    bottom, one = TOP + ROW * len(results), position(1)
    parts = [box(0, 0, 900, bottom + 28, "#fff"), text(LEFT, 18, "The fastest peer's time over Eckart's")]
    for tick in (0.5, 1, 2, 4, 8, 16):
        parts += [
            box(position(tick), TOP - 4, 1, bottom - TOP + 4, "#888" if tick == 1 else "#ddd"),
            text(position(tick), bottom + 16, f"{tick}x", "middle"),
        ]
    for i, result in enumerate(results):
        y, end = TOP + ROW * i, position(result["ratio"])
        parts += [
            text(LEFT - 8, y + 13, result["workload"], "end"),
            box(min(end, one), y + 2, abs(end - one), 14, BAR),
            text(max(end, one) + 6, y + 13, f"{result['ratio']:.2f}, {result['peers'][0]['label']}"),
        ]
    frame = f'viewBox="0 0 900 {bottom + 28}" font-family="sans-serif" font-size="12"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>')
    print(*parts, "</svg>", sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
