"""The JSON form of an annotated Doc: what `scriptframe parse` writes and training reads."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from . import annotations
from .annotations import CHAIN, Frame, Role, Script, Step
from .errors import InputError

# Plain dicts, because a record also carries whatever fields its user gave it.
Record = dict[str, Any]
FrameRecord = dict[str, Any]

# Those of frames, roles and steps.
OPTIONAL_FIELDS: dict[str, Any] = {
    "also": list,
    "happened": bool,
    "optional": bool,
    "scene": str,
    "score": int | float,
    "type": str,
}


def to_record(doc: Doc) -> Record:
    """Give a Doc's text, frames and scripts as plain data. Offsets count characters."""
    text = doc.text
    frames = annotations.get_frames(doc)
    index = {(f.name, f.target[0].start): i for i, f in enumerate(frames)}

    def place(span: Span) -> dict[str, Any]:
        start, end = span.start_char, span.end_char
        return {"start": start, "end": end, "text": text[start:end]}

    def frame(f: Frame) -> FrameRecord:
        return {
            "name": f.name,
            "scene": f.scene,
            "score": f.score,
            "target": [place(part) for part in f.target],
            "roles": [
                {"name": r.name, "type": r.type, **place(r.span), "score": r.score} for r in f.roles
            ],
            **({"also": list(f.also)} if f.also else {}),
            **({"optional": True} if f.optional else {}),
        }

    def step(s: Step) -> dict[str, Any]:
        mentions = [index[f.name, f.target[0].start] for f in s.frames]
        return {
            **place(s.span),
            "frames": mentions,
            "happened": s.happened,
            "score": s.score,
            **({"repeats": list(map(place, s.repeats))} if s.repeats else {}),
        }

    def script(s: Script) -> dict[str, Any]:
        steps, edges = list(map(step, s.steps)), list(map(list, s.edges))
        return {"main_event": s.main_event, "steps": steps, "edges": edges}

    main_event = annotations.get_main_event(doc)
    return {
        "text": text,
        **({"main_event": main_event} if main_event else {}),
        "frames": [frame(f) for f in frames],
        "scripts": list(map(script, annotations.get_scripts(doc))),
        **({"partial": True} if annotations.get_partial(doc) else {}),
    }


def to_doc(nlp: Language, record: Record) -> Doc:
    """Make an annotated Doc. A token that a span cuts across is split, so no span is lost."""
    check_labels(record)
    edges = {place[side] for place in places(record) for side in ("start", "end")}
    doc = _split_at(nlp.make_doc(record["text"]), edges)

    def span(place: dict[str, Any]) -> Span:
        found = doc.char_span(place["start"], place["end"])
        assert found is not None
        return found

    frames = [
        Frame(
            f["name"],
            tuple(sorted(map(span, f["target"]))),
            tuple(
                Role(r["name"], span(r), r.get("type", ""), r.get("score", 1.0))
                for r in f.get("roles", ())
            ),
            f.get("scene", ""),
            f.get("score", 1.0),
            tuple(f.get("also", ())),
            f.get("optional", False),
        )
        for f in record.get("frames", ())
    ]

    def step(s: dict[str, Any]) -> Step:
        mentions = tuple(frames[i] for i in s.get("frames", ()))
        repeats = tuple(map(span, s.get("repeats", ())))
        return Step(span(s), mentions, s.get("happened", True), s.get("score", 1.0), repeats)

    def script(s: dict[str, Any]) -> Script:
        return Script(s["main_event"], tuple(map(step, s["steps"])), s.get("edges", CHAIN))

    if "frames" in record:
        annotations.set_frames(doc, frames)
    if "scripts" in record:
        annotations.set_scripts(doc, map(script, record["scripts"]))
    annotations.set_partial(doc, record.get("partial", False))
    annotations.set_main_event(doc, record.get("main_event"))
    return doc


def places(record: Record) -> Iterator[dict[str, Any]]:
    """Yield every part of a labelled record that has a `start` and an `end`."""
    for frame in record.get("frames", ()):
        yield from frame["target"]
        yield from frame.get("roles", ())
    for script in record.get("scripts", ()):
        for step in script["steps"]:
            yield from (step, *step.get("repeats", ()))


def share_target(one: FrameRecord, other: FrameRecord) -> bool:
    """Say whether the targets of two frames overlap."""
    return any(
        a["start"] < b["end"] and b["start"] < a["end"]
        for a in one["target"]
        for b in other["target"]
    )


def check_labels(record: Record) -> None:
    """Raise an InputError that names the first fault in a labelled record."""
    try:
        text = record["text"]
        frames = record.get("frames", []) if "scripts" in record else record["frames"]
        _check_types(record, {"partial": bool, "main_event": str})
        for script in record.get("scripts", ()):
            _check_script(script)
        for part in (*frames, *places(record)):
            _check_types(part, OPTIONAL_FIELDS)
        for frame in frames:
            for name in (frame["name"], *(role["name"] for role in frame.get("roles", ()))):
                if not (isinstance(name, str) and name):
                    raise InputError(f"{name!r} is not a name for a frame or role")
            if not frame["target"]:
                raise InputError(f"the frame {frame['name']} has no target")
        for place in places(record):
            start, end = place["start"], place["end"]
            found = text[start:end]
            if not 0 <= start < end <= len(text) or found != found.strip():
                raise InputError(f"{start}-{end} is out of range, empty or has a space at its edge")
            if place.get("text", found) != found:
                raise InputError(f"{start}-{end} is {found!r} in the text, not {place['text']!r}")
            if not all(0 <= i < len(frames) for i in place.get("frames", ())):
                raise InputError(f"the step at {start}-{end} names a frame that is not there")
    except KeyError as error:
        raise InputError(f"the field {error} is missing") from error
    except (TypeError, AttributeError) as error:
        raise InputError(f"a field has the wrong type: {error}") from error


def _check_script(script: dict[str, Any]) -> None:
    if not (isinstance(script["main_event"], str) and script["main_event"].strip()):
        raise InputError(f"{script['main_event']!r} is not a name for a main event")
    positions = range(len(script["steps"]))
    for edge in script.get("edges", ()):
        whole = len(edge) == 2 and all(type(i) is int and i in positions for i in edge)
        if not (whole and edge[0] < edge[1]):
            raise InputError(f"the edge {edge} does not lead from a step to a later one")


def _check_types(part: dict[str, Any], kinds: dict[str, Any]) -> None:
    for field, kind in kinds.items():
        if field in part and not isinstance(part[field], kind):
            raise InputError(f"the field {field!r} has the wrong type: {part[field]!r}")


def _split_at(doc: Doc, edges: set[int]) -> Doc:
    words, spaces = [], []
    for token in doc:
        word, start = token.text, token.idx
        cuts = [i for i in range(1, len(word)) if start + i in edges]
        words += [word[a:b] for a, b in pairwise([0, *cuts, len(word)])]
        spaces += [False] * len(cuts) + [bool(token.whitespace_)]
    return doc if len(words) == len(doc) else Doc(doc.vocab, words=words, spaces=spaces)
