"""Adapt an encoder to a domain by masked-LM training on its text."""

import hashlib
import random
import sys
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.util import minibatch
from torch import Tensor
from transformers import AutoModelForMaskedLM, AutoTokenizer

from ..errors import InputError
from ..io.writing import replacing
from ..loading import blank
from ..runtime.padding import pad
from ..runtime.pieces import cut
from ..runtime.transformer import autocast
from ..text.segments import segment
from .optimizer import MAX_GRADIENT_NORM, WEIGHT_DECAY, rate_at

BATCH_SIZE = 32
LEARN_RATE = 5e-5
MASKED_SHARE = 0.15


def adapt(
    name: str, texts: list[str], output: Path, epochs: int, sentences: int | None, device: str
) -> None:
    """Train on a sample of the texts' sentences, and save a Hugging Face folder.

    Word embeddings stay frozen, as in the tagger. The softmax is over the pieces that the sample
    uses, which for a multilingual encoder is a small part of its vocabulary and of the cost.
    A checkpoint after each epoch lets the same call go on after an interruption.
    """
    tokenizer = AutoTokenizer.from_pretrained(name)
    segments = segment(list(blank().pipe(texts)))
    if not segments:
        raise InputError("there is no text to adapt to")
    sample = random.Random(0).sample(segments, min(sentences or len(segments), len(segments)))
    rows = [cut(tokenizer.backend_tokenizer, part).ids for part in sample]
    pieces = torch.from_numpy(np.unique(np.concatenate(rows))).to(device)
    model = AutoModelForMaskedLM.from_pretrained(name).to(device).train()
    model.get_input_embeddings().requires_grad_(False)
    head = _restricted_head(model, pieces)
    trained = {key: weight for key, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), weight_decay=WEIGHT_DECAY, fused=True)

    run = hashlib.sha256(f"{name} {epochs}".encode() + np.concatenate(rows).tobytes()).hexdigest()
    checkpoint, done = output.with_name(f"{output.name}-{run[:8]}.pt"), 0
    if checkpoint.is_file():
        done, weights = torch.load(checkpoint, map_location=device)
        model.load_state_dict(weights, strict=False)
    batches = list(minibatch(sorted(rows, key=len), BATCH_SIZE))
    for epoch in range(done, epochs):
        torch.manual_seed(epoch)
        losses = []
        for step, batch in enumerate(random.Random(epoch).sample(batches, len(batches))):
            rate = rate_at(epoch * len(batches) + step, epochs * len(batches))
            optimizer.param_groups[0]["lr"] = LEARN_RATE * rate
            ids = pad(batch, pieces.device, tokenizer.pad_token_id)
            inputs, chosen = _mask(ids, batch, pieces, tokenizer.mask_token_id)
            with autocast(pieces.device, enabled=True):
                states = model.base_model(inputs, attention_mask=ids != tokenizer.pad_token_id)
                logits = head(states.last_hidden_state[chosen])
            answers = torch.searchsorted(pieces, ids[chosen])
            loss = torch.nn.functional.cross_entropy(logits.float(), answers)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), MAX_GRADIENT_NORM)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        print(
            f"epoch {epoch + 1}: {len(rows)} sentences, loss {np.mean(losses):.3f}", file=sys.stderr
        )
        with replacing(checkpoint) as draft:
            torch.save((epoch + 1, trained), draft)
    model.base_model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    checkpoint.unlink(missing_ok=True)


def _restricted_head(model: torch.nn.Module, pieces: Tensor) -> torch.nn.Module:
    """Give the layers after the encoder, cut down to predict only these pieces."""
    full = model.get_output_embeddings()  # type: ignore[operator]
    full.weight = torch.nn.Parameter(full.weight[pieces], requires_grad=False)
    full.bias = torch.nn.Parameter(full.bias[pieces], requires_grad=False)
    others = [child for child in model.children() if child is not model.base_model]
    if len(others) != 1:
        raise InputError("adapting needs an encoder of the BERT or RoBERTa family")
    return others[0]


def _mask(ids: Tensor, rows: list[NDArray], pieces: Tensor, mask_id: int) -> tuple[Tensor, Tensor]:
    """BERT's masking: of the chosen pieces, 80% are masked, 10% swapped and 10% left."""
    # The first and last piece of a row are special.
    draws = torch.rand(ids.shape, device=ids.device) + pad(
        [np.pad(np.zeros(len(row) - 2, np.float32), 1, constant_values=1) for row in rows],
        ids.device,
        value=1,
    )
    chosen = (draws < MASKED_SHARE) | (draws == draws.min())
    inputs = torch.where(
        draws < 0.9 * MASKED_SHARE, pieces[torch.randint_like(ids, len(pieces))], ids
    )
    return inputs.masked_fill(draws < 0.8 * MASKED_SHARE, mask_id), chosen
