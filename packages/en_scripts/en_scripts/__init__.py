"""`spacy.load` finds a pipeline by the name of a distribution. The weights are in the library."""

from typing import Any

from spacy.language import Language

import spacy_scriptframe


def load(**overrides: Any) -> Language:
    return spacy_scriptframe.load("en_scripts", **overrides)
