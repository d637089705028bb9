"""Frames as plain spans, for displaCy."""

from spacy.tokens import Doc, Span

from ..annotations import get_frames


def frame_spans(doc: Doc, roles: bool = True) -> list[Span]:
    """Give each target with its frame as the label, and each role as `Frame.ROLE`."""
    spans = []
    for frame in get_frames(doc):
        labelled = [(part, frame.name) for part in frame.target]
        labelled += [(role.span, f"{frame.name}.{role.name}") for role in frame.roles if roles]
        spans += [Span(doc, span.start, span.end, label) for span, label in labelled]
    return spans
