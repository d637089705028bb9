"""The frame tagger's loss."""

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..runtime.padding import pad
from .gold import Gold
from .network import IMPOSSIBLE

# One word decides a frame, and all the words of a sentence add to the loss of its roles.
FRAME_WEIGHT = 2.5


def frame_loss(frames: Tensor, targets: Tensor, tags: Tensor, golds: list[Gold]) -> Tensor:
    """Sum over the words of a segment, and average over segments.

    `frames` is (S, W, F) logits, `targets` (A, W) logits and `tags` (A, W, T) log-probabilities.
    """
    device = frames.device
    # A word's loss is over the set of its right answers, which is how partial labels are learnt.
    allowed = pad([gold.allowed for gold in golds], device)
    log_probs = frames.log_softmax(-1).masked_fill(~allowed, IMPOSSIBLE).logsumexp(-1)
    loss = -FRAME_WEIGHT * (log_probs * pad([gold.weights for gold in golds], device)).sum()
    if len(tags):
        gold_targets = pad([row for gold in golds for row in gold.targets], device)
        gold_tags = pad([row for gold in golds for row in gold.tags], device)
        weights = pad(
            [np.full_like(g.weights, share) for g in golds for share in g.anchors.scores], device
        )
        # The longest segment of the batch may have no anchor.
        width = weights.shape[1]
        wrong_target = binary_cross_entropy_with_logits(
            targets[:, :width], gold_targets, reduction="none"
        )
        right_tag = tags.gather(2, gold_tags[..., None])[..., 0]
        loss = loss + ((wrong_target - right_tag) * weights).sum()
    return loss / len(golds)
