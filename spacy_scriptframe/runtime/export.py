"""Turn a trained torch pipeline into an int8 ONNX one, and back."""

import json
import tempfile
from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import safetensors.numpy
import torch
from spacy.language import Language
from spacy.util import load_model_from_config, minibatch
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from ..errors import InputError
from ..frames.model import heads_of
from ..loading import tagger_of
from ..text.segments import segment
from . import graphs, sessions
from .embeddings import Embeddings
from .pieces import cut
from .transformer import backbone_of, whole_tokenizer
from .vocabulary import trim


def export(
    nlp: Language, pieces: int | None = None, texts: Iterable[str] = (), four_bits: bool = False
) -> Language:
    """Give the ONNX twin of a pipeline, with at most `pieces` pieces, those of `texts` first."""
    tagger = tagger_of(nlp)
    backbone, heads = backbone_of(tagger.model), heads_of(tagger.model)
    encoder, tokenizer = backbone.transformer.cpu(), whole_tokenizer(backbone)
    table = encoder.get_input_embeddings().weight.detach().numpy()
    tokenizer_json = tokenizer.to_str()
    if pieces:
        tokenizer_json, kept = trim(tokenizer, pieces, _used_pieces(nlp, tokenizer, texts))
        table = table[kept]
    reader = graphs.Reader(encoder, heads.cpu())
    read = graphs.trace_reader(reader, table.shape[1])
    stored = graphs.matrices_in(read).keys()
    others = {
        name: weight.half().numpy()
        for name, weight in reader.state_dict().items()
        if name not in stored and "word_embeddings" not in name
    }
    config = {
        "encoder": {**encoder.config.to_diff_dict(), "vocab_size": len(table)},
        "pad_token": backbone.tokenizer.pad_token,
        "heads": tagger.model.shims[0].cfg,
    }
    files = {
        sessions.READ: read,
        sessions.TAG: graphs.trace_tagger(heads),
        sessions.TOKENIZER: tokenizer_json.encode(),
        sessions.EMBEDDINGS: safetensors.numpy.save(
            Embeddings.quantize(table, four_bits)._asdict()
        ),
        sessions.TORCH_CONFIG: json.dumps(config).encode(),
        sessions.TORCH_WEIGHTS: safetensors.numpy.save(others),
    }
    twin = _twin(nlp, {"@architectures": "spacy_scriptframe.OnnxFrameNetwork.v1", "threads": None})
    cast(sessions.OnnxModel, tagger_of(twin).model).from_files(files)
    return twin


def restore(nlp: Language) -> Language:
    """Give the torch twin of an exported pipeline, which can be trained further."""
    model = tagger_of(nlp).model
    if not isinstance(model, sessions.OnnxModel):
        raise InputError("this pipeline is not an exported one, and can be trained as it is")
    files, embeddings = model.graphs.files, model.graphs.embeddings
    config = json.loads(files[sessions.TORCH_CONFIG])
    twin = _twin(
        nlp,
        {
            "@architectures": "spacy_scriptframe.FrameNetwork.v1",
            "width": config["heads"]["width"],
            "depth": config["heads"]["depth"],
            "tok2vec": {"@architectures": "spacy_scriptframe.Transformer.v1", "name": ""},
        },
    )
    network: Any = tagger_of(twin).model
    backbone = backbone_of(network)
    # spacy-transformers takes a model from a name or a folder only.
    with tempfile.TemporaryDirectory() as folder:
        AutoModel.from_config(AutoConfig.for_model(**config["encoder"])).save_pretrained(folder)
        tokenizer = Tokenizer.from_buffer(files[sessions.TOKENIZER])
        wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token=config["pad_token"])
        wrapped.save_pretrained(folder)
        backbone.attrs["name"] = folder
        backbone.initialize()
        backbone.attrs["name"] = ""
    network.shims[0].build(**config["heads"])
    weights = {
        **safetensors.numpy.load(files[sessions.TORCH_WEIGHTS]),
        **graphs.matrices_in(files[sessions.READ]),
        "encoder.embeddings.word_embeddings.weight": embeddings.look_up(
            np.arange(len(embeddings.codes))
        ),
    }
    reader = graphs.Reader(backbone.transformer, heads_of(network))
    reader.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return twin


def _used_pieces(nlp: Language, tokenizer: Tokenizer, texts: Iterable[str]) -> set[int]:
    used: set[int] = set()
    for docs in minibatch(map(nlp.make_doc, texts), 1000):
        for part in segment(docs):
            used.update(cut(tokenizer, part).ids.tolist())
    return used


def _twin(nlp: Language, model: dict[str, Any]) -> Language:
    """Copy a pipeline, but give its tagger another network, as yet without weights."""
    tagger = tagger_of(nlp)
    trained = nlp.config.interpolate()
    config: Any = {"nlp": trained["nlp"], "components": trained["components"]}
    config["components"][tagger.name].update(
        model=model, threshold=tagger.threshold, role_threshold=tagger.role_threshold
    )
    twin = load_model_from_config(config, auto_fill=True)
    twin.from_bytes(nlp.to_bytes(exclude=[tagger.name, "strings"]), exclude=[tagger.name])
    for key in ("training_run", "performance"):
        twin.meta.pop(key, None)
    tagger_of(twin).set_state(tagger.cfg)
    return twin
