"""Find a pipeline by name or path."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import spacy
from spacy.language import Language

from . import registry  # noqa: F401 (a checkout that is not installed has no entry points)
from .errors import InputError

if TYPE_CHECKING:
    from .frames.component import FrameTagger
    from .scripts.component import ScriptInducer

PIPELINES = Path(__file__).parent / "pipelines"
DEFAULT = "xx_kicktionary"
EVERYDAY = "en_scripts"
FACTORIES = ("frame_tagger", "script_inducer")


def load(name: str | Path = DEFAULT, **overrides: Any) -> Language:
    """Load a pipeline that ships with the library, an installed one, or one from a folder.

    The keyword arguments are those of `spacy.load`.
    """
    if isinstance(name, str) and name.isidentifier() and (PIPELINES / name).is_dir():
        name = PIPELINES / name
    elif not (spacy.util.is_package(str(name)) or (Path(name) / "config.cfg").is_file()):
        raise InputError(f"{name}: neither an installed pipeline nor a folder that holds one")
    return spacy.load(name, **overrides)


def blank() -> Language:
    """Make a pipeline with only the library's tokenizer."""
    tokenizer = {"@tokenizers": "spacy_scriptframe.Tokenizer.v1"}
    return spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}})


def tagger_of(nlp: Language) -> "FrameTagger":
    """Find a pipeline's frame tagger, whatever it is named."""
    return _only(nlp, "frame_tagger")


def inducer_of(nlp: Language) -> "ScriptInducer":
    """Find a pipeline's script inducer, whatever it is named."""
    return _only(nlp, "script_inducer")


def components_of(nlp: Language, *factories: str) -> list[Any]:
    return [pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory in factories]


def is_exported(nlp: Language) -> bool:
    return all("threads" in pipe.model.attrs for pipe in components_of(nlp, *FACTORIES))


def set_threads(nlp: Language, threads: int) -> None:
    """Set the threads of a pipeline's exported networks."""
    for pipe in components_of(nlp, *FACTORIES):
        if "threads" in pipe.model.attrs:
            pipe.model.attrs["threads"] = threads


def _only(nlp: Language, factory: str) -> Any:
    if found := components_of(nlp, factory):
        return found[0]
    raise InputError(f"the pipeline has no {factory}; its components are {nlp.pipe_names}")
