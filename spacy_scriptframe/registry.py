"""The entry points. Every spaCy pipeline imports this module, so heavy imports wait for a call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from thinc.api import Model, Optimizer

from .errors import require_train_extra

NOT_EXPORTED = "Training a component, or loading one that is not exported,"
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
DEFAULT_INDUCER = {
    "@architectures": "spacy_scriptframe.StepNetwork.v1",
    "encoder": {
        "@architectures": "spacy_scriptframe.Transformer.v1",
        "name": "sentence-transformers/all-MiniLM-L6-v2",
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


@Language.factory(
    "script_inducer",
    assigns=["doc.spans", "doc._.scripts"],
    default_config={
        "model": DEFAULT_INDUCER,
        "events": "text",
        "spans_key": "sc",
        "keep_all": False,
        "threshold": 0.5,
        "same_threshold": 0.5,
        "free_threshold": 0.5,
        "unreal_threshold": 0.5,
        "scorer": {"@scorers": "spacy_scriptframe.script_scorer.v1"},
    },
    default_score_weights={"step_f": 0.4, "step_order": 0.4, "main_event_f": 0.2},
)
def make_script_inducer(
    nlp: Language,
    name: str,
    model: Model,
    events: str,
    spans_key: str,
    keep_all: bool,
    threshold: float,
    same_threshold: float,
    free_threshold: float,
    unreal_threshold: float,
    scorer: Callable | None,
) -> Any:
    from .scripts.component import ScriptInducer
    from .scripts.task import Thresholds

    return ScriptInducer(
        nlp,
        model,
        name,
        events=events,
        spans_key=spans_key,
        keep_all=keep_all,
        thresholds=Thresholds(threshold, same_threshold, free_threshold, unreal_threshold),
        scorer=scorer,
    )


@registry.scorers("spacy_scriptframe.script_scorer.v1")
def script_scorer() -> Callable:
    from .scripts.scorer import score_scripts

    return score_scripts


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
    from .frames.exported import build_model

    return build_model(threads)


@registry.architectures("spacy_scriptframe.OnnxStepNetwork.v1")
def onnx_step_network(threads: int | None = None) -> Model:
    from .scripts.steps.exported import build_model

    return build_model(threads)


@registry.architectures("spacy_scriptframe.OnnxPassageNetwork.v1")
def onnx_passage_network(threads: int | None = None) -> Model:
    from .scripts.passages.exported import build_model

    return build_model(threads)


@registry.architectures("spacy_scriptframe.FrameNetwork.v1")
def frame_network(tok2vec: Model, width: int = 128, depth: int = 1) -> Model:
    require_train_extra(NOT_EXPORTED)
    from .frames.model import build_model

    return build_model(tok2vec, width, depth)


@registry.architectures("spacy_scriptframe.StepNetwork.v1")
def step_network(encoder: Model, width: int = 192) -> Model:
    require_train_extra(NOT_EXPORTED)
    from .scripts.steps.model import build_model

    return build_model(encoder, width)


@registry.architectures("spacy_scriptframe.PassageNetwork.v1")
def passage_network(width: int = 128) -> Model:
    require_train_extra(NOT_EXPORTED)
    from .scripts.passages.model import build_model

    return build_model(width)


@registry.architectures("spacy_scriptframe.Probes.v1")
def probes(
    name: str, mode: str, pairs: int = 64, negatives: int = 7, mixed_precision: bool = True
) -> Model:
    require_train_extra("Probing")
    from .scripts.probes.model import build_probes

    return build_probes(name, mode, pairs, negatives, mixed_precision)


@registry.architectures("spacy_scriptframe.Transformer.v1")
def transformer(name: str, layers: list[int] | None = None, mixed_precision: bool = True) -> Model:
    require_train_extra(NOT_EXPORTED)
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
    folder: Path, shares: dict[str, float], augment: float, name_types: list[str], alike: int = 1
) -> Callable:
    from .training.stream import Stream

    return Stream(folder, shares, augment, name_types, alike)


@registry.readers("spacy_scriptframe.Tellings.v1")
def tellings(folder: Path, shares: dict[str, float], vary: bool = True) -> Callable:
    from .training.tellings import Tellings

    return Tellings(folder, shares, vary)


@registry.readers("spacy_scriptframe.Scored.v1")
def scored(path: Path, pool: Path | None = None, limit: int = 0) -> Callable:
    from .training.tellings import Scored

    return Scored(path, pool, limit)


@registry.readers("spacy_scriptframe.ontology.v1")
def ontology(folder: Path, shares: dict[str, float]) -> dict[str, Any]:
    from .training.stream import read_ontology

    return read_ontology(folder, shares)


@registry.readers("spacy_scriptframe.outcomes.v1")
def outcomes(folder: Path, shares: dict[str, float]) -> dict[str, Any]:
    from .training.stream import read_outcomes

    return read_outcomes(folder, shares)


@registry.callbacks("spacy_scriptframe.resume.v1")
def resume(checkpoint: Path | None) -> Callable:
    from .training.resume import Resume

    return Resume(checkpoint)


@registry.callbacks("spacy_scriptframe.count_steps.v1")
def count_steps() -> Callable:
    from .training.resume import count_step

    return count_step
