"""Turn a trained torch pipeline into an int8 ONNX one, and back."""

import json
import tempfile
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from spacy.language import Language
from spacy.util import load_model_from_config, minibatch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from ..component import Component
from ..errors import InputError
from ..text.segments import segment
from . import tracing
from .embeddings import Embeddings
from .graphs import matrices_in
from .pieces import cut
from .sessions import EMBEDDINGS, TOKENIZER, TORCH_CONFIG, TORCH_WEIGHTS, Graphs, OnnxModel
from .shim import module_of, shim_of
from .transformer import backbone_of, whole_tokenizer
from .vocabulary import trim


class Kind(NamedTuple):
    architecture: str
    graphs: Callable[..., dict[str, bytes]]
    encoder: str | None
    """The architecture's setting that holds its encoder."""
    sizes: tuple[str, ...] = ("width",)


KINDS = {
    "frame_network": Kind("FrameNetwork", tracing.frame_graphs, "tok2vec", ("width", "depth")),
    "step_network": Kind("StepNetwork", tracing.step_graphs, "encoder"),
    "passage_network": Kind("PassageNetwork", tracing.passage_graphs, None),
}


def export(
    nlp: Language, pieces: int | None = None, texts: Iterable[str] = (), four_bits: bool = False
) -> Language:
    """Give the ONNX twin of a pipeline, with at most `pieces` pieces, those of `texts` first."""
    models = {n: c.model for n, c in _components(nlp).items() if c.model.name in KINDS}
    if not models:
        raise InputError("the pipeline has no trained network that can be exported")
    files, settings = {}, {}
    for name, model in models.items():
        kind, heads, encoder = KINDS[model.name], module_of(model).cpu(), None
        config, own = {"heads": shim_of(model).cfg}, {}
        if kind.encoder:
            backbone = backbone_of(model)
            encoder, tokenizer = backbone.transformer.cpu(), whole_tokenizer(backbone)
            table, spelt = (
                encoder.get_input_embeddings().weight.detach().numpy(),
                tokenizer.to_str(),
            )
            if pieces:
                spelt, kept = trim(tokenizer, pieces, _used_pieces(nlp, tokenizer, texts))
                table = table[kept]
            own[TOKENIZER] = spelt.encode()
            own[EMBEDDINGS] = safetensors.numpy.save(
                Embeddings.quantize(table, four_bits)._asdict()
            )
            config["encoder"] = {**encoder.config.to_diff_dict(), "vocab_size": len(table)}
            config["pad_token"] = backbone.tokenizer.pad_token
        own |= kind.graphs(heads, encoder)
        stored = _matrices(own)
        others = {
            key: weight.half().numpy()
            for key, weight in tracing.Whole(heads, encoder).state_dict().items()
            if key not in stored and "word_embeddings" not in key
        }
        own[TORCH_CONFIG] = json.dumps(config).encode()
        own[TORCH_WEIGHTS] = safetensors.numpy.save(others)
        files[name] = own
        settings[name] = {"@architectures": f"spacy_scriptframe.Onnx{kind.architecture}.v1"}
    twin = _twin(nlp, settings)
    for name, own in files.items():
        _components(twin)[name].model.from_files(own)
    return twin


def restore(nlp: Language) -> Language:
    """Give the torch twin of an exported pipeline, which can be trained further."""
    models = {n: c.model for n, c in _components(nlp).items() if isinstance(c.model, OnnxModel)}
    if not models:
        raise InputError("this pipeline is not an exported one, and can be trained as it is")
    settings = {}
    for name, model in models.items():
        kind = KINDS[model.name.removeprefix("onnx_")]
        shape = json.loads(model.graphs.files[TORCH_CONFIG])["heads"]
        settings[name] = {"@architectures": f"spacy_scriptframe.{kind.architecture}.v1"}
        settings[name] |= {size: shape[size] for size in kind.sizes}
        if kind.encoder:
            encoder: Any = {"@architectures": "spacy_scriptframe.Transformer.v1", "name": ""}
            settings[name][kind.encoder] = encoder
    twin = _twin(nlp, settings)
    for name, model in models.items():
        _fill(_components(twin)[name].model, model.graphs)
    return twin


def _fill(model: Any, graphs: Graphs) -> None:
    files, encoder = graphs.files, None
    config = json.loads(files[TORCH_CONFIG])
    weights = safetensors.numpy.load(files[TORCH_WEIGHTS]) | _matrices(files)
    if "encoder" in config:
        backbone = backbone_of(model)
        # spacy-transformers takes a model from a name or a folder only.
        with tempfile.TemporaryDirectory() as folder:
            AutoModel.from_config(AutoConfig.for_model(**config["encoder"])).save_pretrained(folder)
            PreTrainedTokenizerFast(
                tokenizer_object=Tokenizer.from_buffer(files[TOKENIZER]),
                pad_token=config["pad_token"],
            ).save_pretrained(folder)
            backbone.attrs["name"] = folder
            backbone.initialize()
            backbone.attrs["name"] = ""
        encoder, ids = backbone.transformer, np.arange(len(graphs.embeddings.codes))
        weights["encoder.embeddings.word_embeddings.weight"] = graphs.embeddings.look_up(ids)
    shim_of(model).build(**config["heads"])
    whole = tracing.Whole(module_of(model), encoder)
    whole.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


def _matrices(files: dict[str, bytes]) -> dict[str, Any]:
    graphs = (data for name, data in files.items() if name.endswith(".onnx"))
    return {name: matrix for graph in graphs for name, matrix in matrices_in(graph).items()}


def _components(nlp: Language) -> dict[str, Any]:
    return {name: pipe for name, pipe in nlp.components if isinstance(pipe, Component)}


def _used_pieces(nlp: Language, tokenizer: Tokenizer, texts: Iterable[str]) -> set[int]:
    used: set[int] = set()
    for docs in minibatch(map(nlp.make_doc, texts), 1000):
        for part in segment(docs):
            used.update(cut(tokenizer, part).ids.tolist())
    return used


def _twin(nlp: Language, models: dict[str, dict[str, Any]]) -> Language:
    """Copy a pipeline, but give some components other networks, as yet without weights."""
    trained = nlp.config.interpolate()
    config: Any = {"nlp": trained["nlp"], "components": trained["components"]}
    for name, model in models.items():
        config["components"][name].update(_components(nlp)[name].settings, model=model)
    twin = load_model_from_config(config, auto_fill=True)
    twin.from_bytes(nlp.to_bytes(exclude=[*models, "strings"]), exclude=list(models))
    for key in ("training_run", "performance"):
        twin.meta.pop(key, None)
    for name in models:
        _components(twin)[name].set_state(_components(nlp)[name].cfg)
    return twin
