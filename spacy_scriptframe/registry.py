"""The entry points. Every spaCy pipeline imports this module, so heavy imports wait for a call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from thinc.api import Model, Optimizer

from .errors import require_train_extra

DEFAULT_MODEL = {
    "@architectures": "spacy_scriptframe.FrameNetwork.v1",
    "width": 128,
    "depth": 1,
    "tok2vec": {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "pretrained_vectors": None,
        "width": 96,
        "depth": 4,
        "embed_size": 2000,
        "window_size": 1,
        "maxout_pieces": 3,
        "subword_features": True,
    },
}


@Language.factory(
    "frame_tagger",
    assigns=["doc.spans", "doc._.frames", "token.is_sent_start"],
    default_config={
        "model": DEFAULT_MODEL,
        "threshold": 0.4,
        "role_threshold": 0.0,
        "partial_weight": 0.15,
        "scorer": {"@scorers": "spacy_scriptframe.frame_scorer.v1"},
    },
    default_score_weights={
        "frame_f": 0.5,
        "role_word_f": 0.25,
        "role_span_f": 0.25,
        "fulltext_p": None,
        "fulltext_r": None,
        "fulltext_f": 0.0,
    },
)
def make_frame_tagger(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    role_threshold: float,
    partial_weight: float,
    scorer: Callable | None,
) -> Any:
    from .frames.component import FrameTagger

    return FrameTagger(
        nlp.vocab,
        model,
        name,
        threshold=threshold,
        role_threshold=role_threshold,
        partial_weight=partial_weight,
        scorer=scorer,
    )


@registry.scorers("spacy_scriptframe.frame_scorer.v1")
def frame_scorer() -> Callable:
    from .frames.scorer import score_frames

    return score_frames


@registry.tokenizers("spacy_scriptframe.Tokenizer.v1")
def tokenizer() -> Callable:
    from .text.tokenizer import make_tokenizer

    return make_tokenizer


@registry.architectures("spacy_scriptframe.OnnxFrameNetwork.v1")
def onnx_frame_network(threads: int | None = None) -> Model:
    from .runtime.sessions import OnnxModel

    return OnnxModel(threads)


@registry.architectures("spacy_scriptframe.FrameNetwork.v1")
def frame_network(tok2vec: Model, width: int = 128, depth: int = 1) -> Model:
    require_train_extra("Training a frame tagger, or loading one that is not exported,")
    from .frames.model import build_model

    return build_model(tok2vec, width, depth)


@registry.architectures("spacy_scriptframe.Transformer.v1")
def transformer(name: str, layers: list[int] | None = None, mixed_precision: bool = True) -> Model:
    require_train_extra("Training a frame tagger, or loading one that is not exported,")
    from .runtime.transformer import build_transformer

    return build_transformer(name, layers, mixed_precision)


@registry.optimizers("spacy_scriptframe.AdamW.v1")
def adamw(learn_rate: float, encoder_learn_rate: float, steps: int, start: int = 0) -> Optimizer:
    require_train_extra("Training")
    from .training.optimizer import GroupedAdamW

    return GroupedAdamW(learn_rate, encoder_learn_rate, steps, start)


@registry.batchers("spacy_scriptframe.batch_by_length.v1")
def batch_by_length(size: int) -> Callable:
    from .training.stream import LengthBatcher

    return LengthBatcher(size)


@registry.readers("spacy_scriptframe.Stream.v1")
def stream(
    folder: Path, shares: dict[str, float], augment: float, name_types: list[str]
) -> Callable:
    from .training.stream import Stream

    return Stream(folder, shares, augment, name_types)


@registry.readers("spacy_scriptframe.ontology.v1")
def ontology(folder: Path, shares: dict[str, float]) -> dict[str, Any]:
    from .training.stream import read_ontology

    return read_ontology(folder, shares)


@registry.callbacks("spacy_scriptframe.resume.v1")
def resume(checkpoint: Path | None) -> Callable:
    from .training.resume import Resume

    return Resume(checkpoint)


@registry.callbacks("spacy_scriptframe.count_steps.v1")
def count_steps() -> Callable:
    from .training.resume import count_step

    return count_step
