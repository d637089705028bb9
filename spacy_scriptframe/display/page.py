"""Results as one HTML page that needs no network."""

import base64
import hashlib
import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from importlib.resources import files
from itertools import pairwise

from spacy.tokens import Doc

from ..annotations import Script
from ..records import Record, places, to_record
from ..scripts.typical import TypicalScript
from .graph import by_depth, graph

# Passages are shown below their line, or below the sentence that takes it past this length.
BLOCK = re.compile(r"(?s)\s*(?:[^\n]{1,400}(?=\n|$)|[^\n]{200,}?(?:[.!?。](?=\s)|(?=\n)|$)|$)")
# A typical script's graph leaves out transitions that fewer of its tellings have.
LEAST_DRAWN = 0.03
TAIL = "</main></body></html>\n"

Shown = Doc | Script | TypicalScript


class Page(str):
    """A whole HTML page. Jupyter shows it in a frame of its own."""

    def _repr_html_(self) -> str:
        style = "width:100%;height:32em;border:0"
        return (
            f'<iframe title="Frames and scripts" style="{style}" srcdoc="{escape(self)}"></iframe>'
        )


def render(shown: Shown | Iterable[Shown]) -> Page:
    """Make a page of one or more parsed Docs, scripts or typical scripts."""
    parts = [shown] if isinstance(shown, Shown | str) else shown
    return Page("".join([head(), *map(_part, parts), TAIL]))


@cache
def head() -> str:
    html, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return html.format(style=style, script=script, digest=digest)


def article(record: Record, title: str = "", fields: Record | None = None) -> str:
    """Show one document: its text with the targets marked, and its scripts."""
    text, frames = record["text"], record["frames"]
    edges = sorted({0, *(found.end() for found in BLOCK.finditer(text))})
    below = defaultdict(list)
    for script in record["scripts"]:
        last = max((step["start"] for step in script["steps"]), default=len(text))
        below[min(bisect_right(edges, last), len(edges) - 1)].append(_script(script, frames))
    pieces, body = _pieces(record, edges), []
    for number, (start, end) in enumerate(pairwise(edges), 1):
        if text[start:end].strip():
            body.append(f'<p dir="auto">{"".join(pieces[number]).strip()}</p>')
        body += below.pop(number, ())
    about = [title, *(f"{name}: {value}" for name, value in (fields or {}).items())]
    data = [
        [f["name"], f["scene"], f["score"], [[r["name"], r["text"]] for r in f["roles"]]]
        for f in frames
    ]
    return (
        f'<article data-frames="{escape(json.dumps(data, ensure_ascii=False))}">'
        f"<header>{escape(' · '.join(filter(None, about)))}</header>"
        f"{''.join(body + below[0])}</article>\n"
    )


def _part(shown: Shown) -> str:
    if isinstance(shown, Doc):
        return article(to_record(shown))
    if isinstance(shown, Script):
        labels = [step.text if step.happened else f"not: {step.text}" for step in shown.steps]
        return f"<article>{_partial_order(shown.main_event, labels, shown.edges)}</article>"
    if not isinstance(shown, TypicalScript):
        raise TypeError(f"render() takes parsed Docs and scripts, not {type(shown).__name__}.")
    labels = [f"{step.text}\n{step.count} of {shown.tellings}" for step in shown.steps]
    least = LEAST_DRAWN * shown.tellings
    arrows = [(i, j, str(times)) for i, j, times in shown.transitions if times >= least]
    drawn = labels and graph(labels, [[i] for i in range(len(labels))], arrows)
    note = (
        f"Arrows count what came next; those under {LEAST_DRAWN:.0%} of the tellings are not drawn."
    )
    return f"<article>{_figure(shown.main_event, drawn or '')}<header>{note}</header></article>"


def _pieces(record: Record, edges: list[int]) -> dict[int, list[str]]:
    """Cut the text at every edge of a span, so that spans can overlap. Gives each block's HTML."""
    cuts = sorted({*edges, *(place[side] for place in places(record) for side in ("start", "end"))})
    position = {cut: i for i, cut in enumerate(cuts)}
    targets, roles = defaultdict(list), defaultdict(list)
    for number, frame in enumerate(record["frames"]):
        for part in frame["target"]:
            for i in range(position[part["start"]], position[part["end"]]):
                targets[i].append(number)
        for slot, role in enumerate(frame["roles"]):
            for i in range(position[role["start"]], position[role["end"]]):
                roles[i].append(f"{number}.{slot}")
    blocks, reached = defaultdict(list), set[int]()
    for i, (start, end) in enumerate(pairwise(cuts)):
        attributes = f' data-roles="{" ".join(roles[i])}"' if i in roles else ""
        if i in targets:
            attributes += f' class="target" data-of="{" ".join(map(str, targets[i]))}"'
            # One stop of the tab key for each frame, however its target is cut.
            if not reached.issuperset(targets[i]):
                attributes += ' tabindex="0" role="button"'
            reached.update(targets[i])
        words = escape(record["text"][start:end])
        blocks[bisect_right(edges, start)].append(
            f"<span{attributes}>{words}</span>" if attributes else words
        )
    return blocks


def _script(script: Record, frames: list[Record]) -> str:
    steps = script["steps"]
    if not (steps and all(step["frames"] for step in steps)):
        return _partial_order(
            script["main_event"], [step["text"] for step in steps], script["edges"]
        )
    chain = "".join(_steps(steps, frames))
    return f'<div class="passage"><ol>{chain}</ol><b>{escape(script["main_event"])}</b></div>'


def _steps(steps: list[Record], frames: list[Record]) -> Iterator[str]:
    for step in steps:
        first = frames[step["frames"][0]]
        words = escape(" … ".join(part["text"] for part in first["target"]))
        kind = escape(first["name"]) + ("" if step["happened"] else ": did not happen")
        marks = f'data-of="{" ".join(map(str, step["frames"]))}"'
        marks += "" if step["happened"] else ' class="unreal"'
        yield f"<li><button {marks}><small>{kind}</small><bdi>{words}</bdi></button></li>"


def _partial_order(main_event: str, labels: list[str], edges: Iterable) -> str:
    arrows = [(i, j, "") for i, j in edges]
    return _figure(
        main_event, graph(labels, by_depth(len(labels), edges), arrows) if labels else ""
    )


def _figure(main_event: str, drawn: str) -> str:
    return f"<figure><figcaption>{escape(main_event)}</figcaption>{drawn or 'No steps.'}</figure>"
