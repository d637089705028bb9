"""An optimizer with one learning rate for a pretrained encoder and another for new layers."""

from collections.abc import Iterator
from itertools import count

import torch
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Model, Optimizer, PyTorchShim
from thinc.types import FloatsXd

# The encoder's rate is that for this width. Narrower encoders need more, and wider ones less.
BASE_WIDTH = 768
WARMUP_SHARE = 0.06
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0


def rate_at(step: int, steps: int) -> float:
    """The share of the full rate: it rises for a short time, then falls to zero at `steps`."""
    rising = (step + 1) / (WARMUP_SHARE * steps + 1)
    falling = (1 - step / steps) / (1 - WARMUP_SHARE)
    return max(0.0, min(rising, falling, 1.0))


class GroupedAdamW(Optimizer):
    """Steps the frame tagger's torch weights in one fused call, and all others as Thinc's Adam."""

    def __init__(
        self, learn_rate: float, encoder_learn_rate: float, steps: int, start: int
    ) -> None:
        rates: Iterator[float] = (learn_rate * rate_at(step, steps) for step in count(start))
        super().__init__(rates, L2=WEIGHT_DECAY, use_averages=False)  # type: ignore[arg-type]
        self.encoder_share = encoder_learn_rate / learn_rate
        self._steppers: dict[int, torch.optim.AdamW] = {}

    def __call__(
        self, key: tuple[int, str], weights: FloatsXd, gradient: FloatsXd, *, lr_scale: float = 1.0
    ) -> tuple[FloatsXd, FloatsXd]:
        # Only torch puts dots in a name, so this is a transformer that the tagger listens to.
        share = self.encoder_share if "." in key[1] else 1.0
        return super().__call__(key, weights, gradient, lr_scale=lr_scale * share)

    def _share(self, shim: PyTorchShim) -> float:
        if not isinstance(shim, HFShim):
            return 1.0
        return self.encoder_share * (BASE_WIDTH / shim._model.config.hidden_size) ** 1.5

    def step_torch(self, model: Model) -> None:
        """Update the model's torch weights, and leave them no gradient for Thinc to apply."""
        if model.id not in self._steppers:
            groups = [
                {
                    "params": list(shim._model.parameters()),
                    "share": self._share(shim),
                }
                for node in model.walk()
                for shim in node.shims
                if isinstance(shim, PyTorchShim) and not shim._mixed_precision
            ]
            self._steppers[model.id] = torch.optim.AdamW(
                groups, weight_decay=WEIGHT_DECAY, fused=True
            )
        stepper = self._steppers[model.id]
        for group in stepper.param_groups:
            group["lr"] = self.learn_rate * group["share"]
        weights = [weight for group in stepper.param_groups for weight in group["params"]]
        torch.nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True)
        stepper.step()
        stepper.zero_grad()
