"""Read word vectors from any spaCy tok2vec or listener into torch."""

from collections.abc import Callable

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from ..text.segments import Segment
from .padding import pad


def read_with_tok2vec(
    tok2vec: Model, docs: list[Doc], device: torch.device, is_train: bool
) -> tuple[Callable[[list[Segment]], torch.Tensor], Callable[[], None]]:
    """Run the tok2vec on whole Docs, as a listener needs.

    Gives a function from segments to their vectors (S, W, D), and one that passes the gradient
    of those vectors back to the tok2vec.
    """
    arrays, backprop = tok2vec(docs, is_train)
    xp = tok2vec.ops.xp
    flat = xp2torch(xp.concatenate([a for a in arrays if len(a)]), is_train, device)
    if not flat.any():
        raise ValueError("The frame tagger's tok2vec gave only zeros. Is its source disabled?")
    starts = np.cumsum([0, *map(len, docs)])

    def encode(segments: list[Segment]) -> torch.Tensor:
        return flat[pad([starts[s.doc] + np.array(s.tokens) for s in segments], device)]

    def finish() -> None:
        assert flat.grad is not None
        backprop(xp.split(torch2xp(flat.grad), starts[1:-1].tolist()))

    return encode, finish
