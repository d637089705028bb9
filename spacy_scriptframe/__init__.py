"""spaCy components that turn text into events, and events into scripts."""

from .annotations import Frame, Role, Script, Step
from .display.page import render
from .display.spans import frame_spans
from .errors import InputError
from .football.timeline import timeline
from .inducing import induce
from .loading import load
from .records import to_doc, to_record
from .rows import to_rows
from .scripts.typical import TypicalScript, TypicalStep
from .summarising import typical_script

__all__ = [
    "Frame",
    "InputError",
    "Role",
    "Script",
    "Step",
    "TypicalScript",
    "TypicalStep",
    "frame_spans",
    "induce",
    "load",
    "render",
    "timeline",
    "to_doc",
    "to_record",
    "to_rows",
    "typical_script",
]
