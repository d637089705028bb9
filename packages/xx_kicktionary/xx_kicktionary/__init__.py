"""`spacy.load` finds a pipeline by the name of a distribution. The weights are in the library."""

from typing import Any

import spacy_scriptframe
from spacy.language import Language


def load(**overrides: Any) -> Language:
    return spacy_scriptframe.load("xx_kicktionary", **overrides)
