"""The passage network. Torch trains it, and export traces the same code into ONNX.

Shapes: B windows, W words, E events, H the hidden width, O outcomes.
"""

import torch
from torch import Tensor, nn

from ...frames.network import IMPOSSIBLE, BiLSTM

MAX_WORDS_APART, MAX_SENTENCES_APART = 30, 4
HEADS = 4


class Relate(nn.Module):
    """Gives each two events a vector, and lets each event hear of the others through those."""

    def __init__(self, width: int, pair_width: int) -> None:
        super().__init__()
        self.sides = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 4 * pair_width))
        self.attention = nn.Linear(pair_width, HEADS)
        self.heard = nn.Linear(HEADS * pair_width, width)

    def forward(self, events: Tensor, pairs: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        a, b, c, d = self.sides(events).chunk(4, dim=-1)
        pairs = (pairs + a[:, :, None] + b[:, None] + c[:, :, None] * d[:, None]).relu()
        logits = self.attention(pairs).transpose(2, 3)
        weights = (logits if bias is None else logits + bias).softmax(-1)
        return self.heard((weights @ pairs).flatten(2)), pairs


class PassageHeads(nn.Module):
    def __init__(self, inputs: int, frames: int, roles: int, outcomes: int, width: int) -> None:
        super().__init__()
        self.inputs, pair_width = inputs, width // 2
        self.dropout = nn.Dropout(0.0)
        self.norm = nn.LayerNorm(inputs)
        self.words = nn.Linear(inputs, width)
        self.frame = nn.Embedding(frames + 1, width)
        self.sentence_start = nn.Embedding(2, width)
        self.lstm = BiLSTM(width, 3 * width // 4)
        self.event = nn.Linear(2 * (width + 2 * (3 * width // 4)), width)
        self.holds = nn.Embedding(roles + 1, 2 * pair_width)
        self.shares = nn.Embedding(roles + 1, 2 * pair_width)
        self.words_apart = nn.Embedding(2 * MAX_WORDS_APART + 1, pair_width)
        self.sentences_apart = nn.Embedding(2 * MAX_SENTENCES_APART + 1, pair_width)
        self.layers = nn.ModuleList(Relate(width, pair_width) for _ in range(2))
        self.pair = nn.Sequential(
            nn.Linear(pair_width, pair_width), nn.ReLU(), nn.Linear(pair_width, 3)
        )
        self.verdict = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2 + outcomes)
        )
        self.heeded = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3), nn.Sigmoid())
        self.around = nn.Linear(inputs, 2 + outcomes, bias=False)
        nn.init.zeros_(self.around.weight)
        for table in self.modules():
            if isinstance(table, nn.Embedding):
                nn.init.normal_(table.weight, std=0.3 if table is self.frame else 0.1)
        self.register_buffer("signs", torch.tensor([1.0, 1.0, -1.0]), persistent=False)

    def forward(
        self,
        states: Tensor,
        marks: Tensor,
        places: Tensor,
        ties: Tensor,
        sizes: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Read padded Windows. `sizes` (2, B) counts their words and events, if any is padded.

        Gives logits for each event (B, E, 2 + O): that it is a step, that it did not happen, and
        its passage's outcome. Then for each pair (B, E, E, 3): that they share a passage, that
        they are one step, and that the first is before the second.
        """
        states = self.dropout(self.norm(states))
        x = self.words(states)
        if self.training:
            # Whole words are hidden, so that no verdict hangs on one name or number.
            x = x * (torch.rand_like(x[..., :1]) > self.dropout.p / 3)
        x = x + self.frame(marks[:, 0]) + self.sentence_start(marks[:, 1])
        x = self.dropout(x)
        x = torch.cat([x, self.lstm(x, None if sizes is None else sizes[0])], dim=-1)
        ends, bias = places[:, :2].transpose(1, 2), None
        if sizes is not None:
            ends = ends + torch.arange(len(x), device=x.device)[:, None, None] * x.shape[1]
            real = torch.arange(places.shape[2], device=x.device) < sizes[1, :, None]
            bias = torch.where(real, 0.0, IMPOSSIBLE)[:, None, None]
        events = self.event(self.dropout(x.flatten(0, 1)[ends].flatten(2)))

        mine, theirs = (self.holds(ties[:, 0]) + self.shares(ties[:, 1])).chunk(2, dim=-1)
        apart = places[:, :, None] - places[..., None]
        pairs = (
            mine
            + theirs.transpose(1, 2)
            + _of_distance(self.words_apart, apart[:, 0])
            + _of_distance(self.sentences_apart, apart[:, 2])
        )
        for layer in self.layers:
            heard, pairs = layer(events, pairs, bias)
            events = events + self.dropout(heard)
        # How a passage ended is often spread over words that evoke no frame: "and it is 2-0".
        # Each event reads the mean of its sentence, and of the one on either side, directly.
        sentences = marks[:, 1].cumsum(-1)
        near = places[:, 2, :, None] + torch.arange(-1, 2, device=x.device)
        inside = (near[..., None] == sentences[:, None, None]).float()
        if sizes is not None:
            inside = (
                inside
                * (torch.arange(x.shape[1], device=x.device) < sizes[0, :, None])[:, None, None]
            )
        weights = (self.heeded(events) / (inside.sum(-1) + 2))[:, :, None] @ inside
        logits = self.pair(pairs)
        verdicts = self.verdict(events) + self.around(weights[:, :, 0] @ states)
        return verdicts, logits + self.signs * logits.transpose(1, 2)


def _of_distance(table: nn.Embedding, distances: Tensor) -> Tensor:
    furthest = table.num_embeddings // 2
    return table(distances.clamp(-furthest, furthest) + furthest)
