"""From documents with their fields to parsed Docs."""

from collections.abc import Iterator
from contextlib import contextmanager

from spacy.language import Language
from spacy.tokens import Doc

from .. import annotations
from ..errors import InputError
from ..io.reading import Item
from ..loading import FACTORIES, components_of


class Parser:
    """An inducer that is given its main event takes the field `main_event`, or else this one."""

    def __init__(self, nlp: Language, main_event: str | None = None) -> None:
        if not components_of(nlp, *FACTORIES):
            raise InputError(
                f"the pipeline has no frame_tagger or script_inducer, only {nlp.pipe_names}"
            )
        self.nlp, self.main_event = nlp, main_event
        self.asks = any(not c.finds_passages for c in components_of(nlp, "script_inducer"))
        if main_event is not None and not self.asks:
            raise InputError("this pipeline takes no main event; en_scripts does")

    @contextmanager
    def docs(self, items: list[Item]) -> Iterator[list[Doc]]:
        """Parse a batch. Its Docs, and their words in the vocabulary, last only for the block."""
        with self.nlp.memory_zone():
            yield list(self.nlp.pipe(map(self._doc, items)))

    def _doc(self, item: Item) -> Doc:
        nlp = self.nlp
        doc = Doc(nlp.vocab).from_bytes(item.stored) if item.stored else nlp.make_doc(item.text)
        if self.asks:
            given = item.fields.get("main_event") or annotations.get_main_event(doc)
            if not isinstance(name := given or self.main_event, str):
                raise InputError("no main event: give --main-event, or a text field `main_event`")
            annotations.set_main_event(doc, name)
        return doc
