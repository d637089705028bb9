"""Make a script from plain strings."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate

from spacy.language import Language
from spacy.tokens import Doc

from . import annotations
from .annotations import Script
from .errors import InputError
from .loading import EVERYDAY, inducer_of, load
from .scripts.events import events_at, to_script
from .scripts.task import Question

default_pipeline = cache(load)


def induce(
    main_event: str,
    candidates: Iterable[str],
    *,
    keep_all: bool = False,
    first: str | None = None,
    nlp: Language | None = None,
) -> Script:
    """Select the candidates that are steps of a main event, and put them in order.

    `keep_all` only orders them. `first` names the candidate that starts the script. `nlp` is
    another pipeline than en_scripts. The steps' spans are in a Doc that holds only the script.
    """
    doc = script_doc(main_event, candidates, keep_all, first, nlp)
    return annotations.get_scripts(doc)[0]


def script_doc(
    main_event: str,
    candidates: Iterable[str],
    keep_all: bool,
    first: str | None,
    nlp: Language | None,
) -> Doc:
    """Give a Doc that has a line for each chosen candidate, and their script."""
    check_main_event(main_event)
    if isinstance(candidates, str):
        raise InputError("the candidates are one string; give a list, such as text.splitlines()")
    texts = list(candidates)
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"the candidate {text!r} is not a string")
    texts = list(filter(None, map(str.strip, texts)))
    if first is not None and first.strip() not in texts:
        raise InputError(f"the first step {first!r} is not among the candidates")
    nlp = nlp or default_pipeline(EVERYDAY)
    start = None if first is None else texts.index(first.strip())
    [plan] = inducer_of(nlp).answer([Question(main_event, texts, keep_all, start)])

    chosen = [i for step in plan.steps for i in step.events]
    doc = nlp.make_doc("\n".join(texts[i] for i in chosen))
    starts = accumulate((len(texts[i]) + 1 for i in chosen), initial=0)
    places = [(start, start + len(texts[i])) for start, i in zip(starts, chosen, strict=False)]
    script = to_script(plan, dict(zip(chosen, events_at(doc, places), strict=True)))
    annotations.set_main_event(doc, main_event)
    annotations.set_scripts(doc, [script])
    return doc


def check_main_event(main_event: object) -> None:
    if not (isinstance(main_event, str) and main_event.strip()):
        raise InputError(f"the main event is missing: {main_event!r} does not name an activity")
