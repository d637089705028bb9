"""spaCy components that turn text into events, and events into scripts."""

from .annotations import Frame, Role, Script, Step
from .errors import InputError
from .loading import load
from .records import to_doc, to_record

__all__ = ["Frame", "InputError", "Role", "Script", "Step", "load", "to_doc", "to_record"]
