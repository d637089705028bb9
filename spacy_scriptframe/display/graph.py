"""A partly ordered or a typical script, drawn as SVG from top to bottom."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape

NODE_WIDTH, GAP, ROW_GAP, LINE_HEIGHT, PADDING = 164, 14, 34, 17, 8
LINE_CHARACTERS = 21
# The room on either side for arrows that pass a row, and how far each further row bends one out.
SIDE, BEND = 70, 14
# On a narrow screen a graph shrinks this far, and then scrolls.
LEAST_SCALE = 0.65

Box = tuple[float, float, float]
"""A node's middle, top and bottom."""


def by_depth(size: int, edges: Iterable[Sequence[int]]) -> list[list[int]]:
    """Put each step below all that it must follow, and just above the first that follows it."""
    depths, later = [0] * size, defaultdict(list)
    for i, j in sorted(map(tuple, edges)):
        depths[j] = max(depths[j], depths[i] + 1)
        later[i].append(j)
    for i in sorted(later, reverse=True):
        depths[i] = min(depths[j] for j in later[i]) - 1
    rows: list[list[int]] = [[] for _ in range(max(depths, default=-1) + 1)]
    for step, depth in enumerate(depths):
        rows[depth].append(step)
    return rows


def graph(labels: list[str], rows: list[list[int]], arrows: list[tuple[int, int, str]]) -> str:
    """Draw nodes in rows, and arrows between them that each have a note."""
    row_of = {node: number for number, row in enumerate(rows) for node in row}
    side = SIDE if any(row_of[j] != row_of[i] + 1 for i, j, _ in arrows) else 2
    width = max(map(len, rows)) * (NODE_WIDTH + GAP) - GAP + 2 * side
    boxes, nodes, top = {}, [], 2.0
    for row in rows:
        wrapped = [
            [
                line
                for part in labels[node].split("\n")
                for line in textwrap.wrap(part, LINE_CHARACTERS)
            ]
            for node in row
        ]
        height = max(map(len, wrapped)) * LINE_HEIGHT + 2 * PADDING
        for column, (node, lines) in enumerate(zip(row, wrapped, strict=True)):
            x = width / 2 + (column - (len(row) - 1) / 2) * (NODE_WIDTH + GAP)
            boxes[node] = x, top, top + height
            nodes.append(_node(boxes[node], lines))
        top += height + ROW_GAP
    drawn = [
        _arrow(boxes[i], boxes[j], row_of[j] - row_of[i], note, width / 2) for i, j, note in arrows
    ]
    described = "; ".join(f"{labels[i]}, then {labels[j]} {note}".strip() for i, j, note in arrows)
    return (
        f'<div class="graph" tabindex="0" role="img" aria-label="{escape(described or labels[0])}">'
        f'<svg width="{width}" viewBox="0 0 {width} {top - ROW_GAP + 2}" '
        f'style="min-width:{LEAST_SCALE * width:.0f}px">{"".join(drawn + nodes)}</svg></div>'
    )


def _node(box: Box, lines: list[str]) -> str:
    x, top, bottom = box
    first = (top + bottom - (len(lines) - 1) * LINE_HEIGHT) / 2
    texts = (
        f'<text x="{x}" y="{first + i * LINE_HEIGHT}">{escape(line)}</text>'
        for i, line in enumerate(lines)
    )
    size = f'width="{NODE_WIDTH}" height="{bottom - top}"'
    return f'<rect x="{x - NODE_WIDTH / 2}" y="{top}" {size} rx="7"/>{"".join(texts)}'


def _arrow(source: Box, target: Box, rows_down: int, note: str, middle: float) -> str:
    (x1, top1, bottom1), (x2, top2, bottom2) = source, target
    if rows_down == 1:
        path, x, y = f"M{x1} {bottom1}L{x2} {top2}", (x1 + x2) / 2 + 16, (bottom1 + top2) / 2
    else:
        # Arrows pass on the right, unless they go back or have an end on the left.
        sign = 1 if rows_down > 0 and min(x1, x2) >= middle else -1
        x1, x2 = x1 + sign * NODE_WIDTH / 2, x2 + sign * NODE_WIDTH / 2
        y1, y2 = (top1 + bottom1) / 2 + 7, (top2 + bottom2) / 2 - 7
        out = sign * max(sign * x1, sign * x2) + sign * min(20 + BEND * abs(rows_down), SIDE + 6)
        path = f"M{x1} {y1}C{out} {y1} {out} {y2} {x2} {y2}"
        x, y = (x1 + x2 + 6 * out) / 8 + (0 if rows_down else -12), (y1 + y2) / 2
    label = f'<text class="note" x="{x}" y="{y}">{escape(note)}</text>' if note else ""
    return f'<path d="{path}"/>{label}'
