"""Find a pipeline by name or path."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .errors import InputError

PIPELINES = Path(__file__).parent / "pipelines"
DEFAULT = "xx_kicktionary"


def load(name: str | Path = DEFAULT, **overrides: Any) -> Language:
    """Load a pipeline that ships with the library, an installed one, or one from a folder.

    The keyword arguments are those of `spacy.load`.
    """
    if isinstance(name, str) and name.isidentifier() and (PIPELINES / name).is_dir():
        name = PIPELINES / name
    elif not (spacy.util.is_package(str(name)) or (Path(name) / "config.cfg").is_file()):
        raise InputError(f"{name}: neither an installed pipeline nor a folder that holds one")
    return spacy.load(name, **overrides)
