"""The transformer backbone.

spacy-transformers loads, holds and saves the model. It is fed here, one segment to a row, so that
training reads exactly what the ONNX back end will, and so that nothing is truncated.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy_transformers.layers import TransformerModel
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Model
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from ..errors import InputError
from ..text.segments import Segment
from .padding import pad
from .pieces import cut

# cuDNN compiles its attention anew for each shape, and nearly every batch has its own.
torch.backends.cuda.enable_cudnn_sdp(False)


def build_transformer(name: str, layers: list[int] | None, mixed_precision: bool) -> Model:
    """Make a model from segments to word vectors (S, W, D) that stay in torch's graph."""
    backbone = TransformerModel(name, get_doc_spans, {}, {}, grad_scaler_config={})
    return Model(
        "segment_transformer",
        _forward,
        init=_init,
        layers=[backbone],
        attrs={"reads_segments": True, "layers": layers, "mixed_precision": mixed_precision},
    )


def backbone_of(model: Model) -> TransformerModel:
    """Find the backbone in a component's model."""
    for node in model.walk():
        if node.attrs.get("reads_segments"):
            return node.layers[0]  # type: ignore[return-value]
    raise InputError("this needs a pipeline whose tok2vec is spacy_scriptframe.Transformer.v1")


def whole_tokenizer(backbone: TransformerModel) -> Tokenizer:
    """Give the backbone's tokenizer, set neither to pad nor to truncate."""
    tokenizer = backbone.tokenizer.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A user's "<pad>" or "</s>" is text.
    tokenizer.encode_special_tokens = True
    return tokenizer


def save_encoder(model: Model, path: Path) -> None:
    """Save the backbone alone, as a folder that `name` can point to."""
    backbone = backbone_of(model)
    backbone.transformer.save_pretrained(path)
    backbone.tokenizer.save_pretrained(path)


def autocast(device: torch.device, enabled: bool) -> AbstractContextManager[Any]:
    """Compute in bfloat16 where the hardware has it; emulating it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and native)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    backbone = backbone_of(model)
    if not backbone.attrs["has_transformer"]:
        backbone.initialize()
        if layers := model.attrs["layers"]:
            _keep_layers(backbone.transformer, layers)


def _keep_layers(transformer: PreTrainedModel, layers: list[int]) -> None:
    stack: Any = transformer.encoder
    if not all(0 <= i < len(stack.layer) for i in layers):
        raise InputError(f"layers = {layers}, but the encoder has {len(stack.layer)}")
    stack.layer = torch.nn.ModuleList(stack.layer[i] for i in layers)
    transformer.config.num_hidden_layers = len(layers)


def _forward(model: Model, segments: list[Segment], is_train: bool) -> tuple[Any, Callable]:
    tokenizer = whole_tokenizer(backbone_of(model))
    ids, poolings = zip(*(cut(tokenizer, segment) for segment in segments), strict=True)
    pieces = read_pieces(model, ids, is_train)
    return pad(poolings, pieces.device) @ pieces, lambda _: None


def read_pieces(model: Model, ids: Sequence[NDArray], is_train: bool) -> torch.Tensor:
    """Give the vectors (S, P, D) of rows of piece ids, padded at their ends."""
    backbone = backbone_of(model)
    transformer = backbone.transformer
    if transformer.training != is_train:
        transformer.train(is_train)
    # Most of the vocabulary never occurs in training, and must stay in step with what does.
    transformer.get_input_embeddings().requires_grad_(False)
    device = transformer.device
    with autocast(device, is_train and model.attrs["mixed_precision"]):
        pieces = transformer(
            input_ids=pad(ids, device, backbone.tokenizer.pad_token_id),
            attention_mask=pad([np.ones_like(row) for row in ids], device),
        ).last_hidden_state
    return pieces.float()
