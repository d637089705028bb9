"""Frames and scripts, and the only code that knows how a Doc stores them.

Span groups survive a default DocBin, pickle, `n_process` and `Doc.from_docs`, but only a span's
`label` and `kb_id` come through all four. So a group is a flat list in which a span belongs to
the last head before it, and `kb_id` is `kind:score:detail`:

    group           kind             label       detail
    frames          frame, optional  frame name  scene    head; the target's first part
                    target           frame name           a further part of the target
                    also             frame name           another acceptable frame
                    role             role name   type
    scripts         script           main event           head
                    step, unreal     see below            unreal: it did not happen
                    repeat                                the step in other words
                    mention          frame name           on the first part of a frame's target
    frames_partial  partial                               text with frames that nobody labelled
    main_event      main             main event           on the first token

A step's label is empty if it follows the step before it and no other. Otherwise it is "after"
and the positions of the steps that it follows.
"""

import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, Span, SpanGroup

FRAMES = "frames"
SCRIPTS = "scripts"
PARTIAL = "frames_partial"
MAIN_EVENT = "main_event"

Edges = tuple[tuple[int, int], ...]
# The default of `Script.edges`: each step leads to the next.
CHAIN: Edges = ((-1, -1),)

# id, kb_id, label, first token, end token, first character, end character
PACKED_SPAN = struct.Struct(">QQQllll")


@dataclass(frozen=True, slots=True, repr=False)
class Role:
    """A participant of a frame, and the words that name it."""

    name: str
    span: Span
    type: str = ""
    score: float = 1.0

    def __repr__(self) -> str:
        return f"{self.name}={self.span.text!r}"


@dataclass(frozen=True, slots=True, repr=False)
class Frame:
    """An event or thing, the words that evoke it, and its roles.

    `also` and `optional` are for labelled data: other frames that are right for this target, and
    whether a parser may leave it out.
    """

    name: str
    target: tuple[Span, ...]
    roles: tuple[Role, ...] = ()
    scene: str = ""
    score: float = 1.0
    also: tuple[str, ...] = ()
    optional: bool = False

    @property
    def text(self) -> str:
        """The target's words, with an ellipsis between its parts."""
        return " … ".join(part.text for part in self.target)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, (self.text, *self.roles)))})"


@dataclass(frozen=True, slots=True, repr=False)
class Step:
    """One event of a script, and the frames that mention it.

    `repeats` are the other candidates that say the same.
    """

    span: Span
    frames: tuple[Frame, ...] = ()
    happened: bool = True
    score: float = 1.0
    repeats: tuple[Span, ...] = ()

    @property
    def text(self) -> str:
        return self.span.text

    def __repr__(self) -> str:
        return repr(self.text) if self.happened else f"not {self.text!r}"


@dataclass(frozen=True, slots=True, repr=False)
class Script:
    """The steps of a main event, in the order in which they happened.

    An edge `(i, j)` says that `steps[i]` must precede `steps[j]`. Two steps that no path of edges
    joins may come in either order.
    """

    main_event: str
    steps: tuple[Step, ...]
    edges: Edges = CHAIN

    def __post_init__(self) -> None:
        edges = pairwise(range(len(self.steps))) if self.edges is CHAIN else self.edges
        object.__setattr__(self, "edges", tuple(sorted({(i, j) for i, j in edges})))
        if not all(0 <= i < j < len(self.steps) for i, j in self.edges):
            raise ValueError("An edge of a script must lead from one of its steps to a later one.")

    def __repr__(self) -> str:
        return f"{self.main_event}({' → '.join(map(repr, self.steps))})"


class _Entry(NamedTuple):
    kind: str
    span: Span
    label: str = ""
    score: float = 1.0
    detail: str = ""


def get_frames(doc: Doc) -> tuple[Frame, ...]:
    """Read a Doc's frames, in text order."""
    return tuple(
        Frame(
            head.label,
            (head.span, *(e.span for e in rest if e.kind == "target")),
            tuple(Role(e.label, e.span, e.detail, e.score) for e in rest if e.kind == "role"),
            head.detail,
            head.score,
            tuple(e.label for e in rest if e.kind == "also"),
            head.kind == "optional",
        )
        for head, rest in _under(("frame", "optional"), _read(doc, FRAMES))
    )


def set_frames(doc: Doc, frames: Iterable[Frame]) -> None:
    """Replace a Doc's frames."""
    frames = list(frames)
    if not all(frame.target for frame in frames):
        raise ValueError("A frame needs a target: a tuple of one or more spans.")
    entries = []
    for frame in sorted(frames, key=lambda frame: frame.target[0].start):
        first, *others = frame.target
        kind = "optional" if frame.optional else "frame"
        entries.append(_Entry(kind, first, frame.name, frame.score, frame.scene))
        entries += [_Entry("target", part, frame.name, frame.score) for part in others]
        entries += [_Entry("also", first, name) for name in frame.also]
        entries += [_Entry("role", r.span, r.name, r.score, r.type) for r in frame.roles]
    _write(doc, FRAMES, entries)


def get_scripts(doc: Doc) -> tuple[Script, ...]:
    """Read a Doc's scripts."""
    entries = _read(doc, SCRIPTS)
    if not entries:
        return ()
    frames = {(f.name, f.target[0].start): f for f in get_frames(doc)}

    def step(head: _Entry, rest: list[_Entry]) -> Step:
        keys = [(e.label, e.span.start) for e in rest if e.kind == "mention"]
        found = tuple(frames[key] for key in keys if key in frames)
        repeats = tuple(e.span for e in rest if e.kind == "repeat")
        return Step(head.span, found, head.kind == "step", head.score, repeats)

    def script(head: _Entry, rest: list[_Entry]) -> Script:
        steps = list(_under(("step", "unreal"), rest))
        edges = tuple(
            (i, j)
            for j, (entry, _) in enumerate(steps)
            for i in (map(int, entry.label.split()[1:]) if entry.label else range(j)[-1:])
        )
        return Script(head.label, tuple(step(*parts) for parts in steps), edges)

    return tuple(script(*parts) for parts in _under(("script",), entries))


def set_scripts(doc: Doc, scripts: Iterable[Script]) -> None:
    """Replace a Doc's scripts. The frames that their steps mention are those of the Doc."""
    entries = []
    for script in scripts:
        where = script.steps[0].span if script.steps else doc[:1]
        entries.append(_Entry("script", where, script.main_event))
        earlier: list[list[int]] = [[] for _ in script.steps]
        for i, j in script.edges:
            earlier[j].append(i)
        for j, step in enumerate(script.steps):
            usual = earlier[j] == list(range(j)[-1:])
            label = "" if usual else " ".join(["after", *map(str, earlier[j])])
            kind = "step" if step.happened else "unreal"
            entries.append(_Entry(kind, step.span, label, step.score))
            entries += [_Entry("mention", f.target[0], f.name) for f in step.frames]
            entries += [_Entry("repeat", span) for span in step.repeats]
    _write(doc, SCRIPTS, entries)


def get_main_event(doc: Doc) -> str | None:
    """Read the activity whose script is wanted. A Doc that joins several has none."""
    names = {entry.label for entry in _read(doc, MAIN_EVENT)}
    return names.pop() if len(names) == 1 else None


def set_main_event(doc: Doc, main_event: str | None) -> None:
    if main_event is None:
        doc.spans.pop(MAIN_EVENT, None)
    elif isinstance(main_event, str):
        _write(doc, MAIN_EVENT, [_Entry("main", doc[:1], main_event)])
    else:
        raise TypeError(f"A main event is a string, not {type(main_event).__name__}.")


def has_frames(doc: Doc) -> bool:
    """Tell a Doc that was labelled or parsed, even to no frame, from one that was not."""
    return FRAMES in doc.spans


def get_partial(doc: Doc) -> bool:
    """Say whether the Doc may hold frames that nobody labelled."""
    return len(doc.spans.get(PARTIAL, ())) > 0


def set_partial(doc: Doc, partial: bool) -> None:
    if partial:
        _write(doc, PARTIAL, [_Entry("partial", doc[:])])
    else:
        doc.spans.pop(PARTIAL, None)


def _under(heads: tuple[str, ...], entries: list[_Entry]) -> Iterator[tuple[_Entry, list[_Entry]]]:
    starts = [i for i, entry in enumerate(entries) if entry.kind in heads]
    for start, end in zip(starts, [*starts[1:], len(entries)], strict=False):
        yield entries[start], entries[start + 1 : end]


def _write(doc: Doc, key: str, entries: list[_Entry]) -> None:
    spans = []
    for kind, span, label, score, detail in entries:
        if span.doc is not doc:
            raise ValueError(f"The span {span.text!r} belongs to another Doc.")
        # Three decimals bound the number of strings that a long run adds to the vocabulary.
        kb_id = f"{kind}:{score:.3f}:{detail}"
        spans.append(Span(doc, span.start, span.end, label=label, kb_id=kb_id))
    attrs: dict[str, Any] = {"tokens": _token_hash(doc)}
    if spans and not len(doc):
        # spaCy cannot copy an empty span, and an empty Doc has no other.
        attrs["labels"], spans = [[span.label_, span.kb_id_] for span in spans], []
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)


def _read(doc: Doc, key: str) -> list[_Entry]:
    if key not in doc.spans:
        return []
    if not len(doc):
        return [_entry(doc[:], *labels) for labels in doc.spans[key].attrs.get("labels", ())]
    if doc.spans[key].attrs.get("tokens") != _token_hash(doc):
        for group in (FRAMES, SCRIPTS, PARTIAL, MAIN_EVENT):
            if group in doc.spans:
                _repair(doc, group)
    return [_entry(span, span.label_, span.kb_id_) for span in doc.spans[key]]


def _entry(span: Span, label: str, kb_id: str) -> _Entry:
    kind, score, detail = kb_id.split(":", 2)
    return _Entry(kind, Span(span.doc, span.start, span.end), label, float(score), detail)


def _token_hash(doc: Doc) -> int:
    return zlib.crc32(doc.to_array("LENGTH").tobytes())


def _repair(doc: Doc, key: str) -> None:
    """Retokenizing leaves a group's token indices stale. Only its bytes show the true offsets."""
    strings, entries = doc.vocab.strings, []
    for packed in srsly.msgpack_loads(doc.spans[key].to_bytes())["spans"]:
        _, kb_id, label, _, _, start, end = PACKED_SPAN.unpack(packed)
        span = doc.char_span(start, end, alignment_mode="expand") or doc[0:0]
        entries.append(_entry(span, strings[label], strings[kb_id]))
    _write(doc, key, entries)


Doc.set_extension("frames", getter=get_frames, setter=set_frames, force=True)
Doc.set_extension("scripts", getter=get_scripts, setter=set_scripts, force=True)
Doc.set_extension("main_event", getter=get_main_event, setter=set_main_event, force=True)
Doc.set_extension("frames_partial", getter=get_partial, setter=set_partial, force=True)
