"""The layers above the sentence vectors. Torch trains them, and export traces them into ONNX.

Shapes: B main events, N candidates or steps, D the encoder's width, H the hidden width.
A text's vector (2D,) has two halves of length 1: its topic, which is like that of the other steps
of its activity, and its action, which tells it from them. A mask (B, N) is false on padding.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

HEADS = 4
KERNELS = 8
PAIR_WIDTH = 64
IMPOSSIBLE = -1e4


def kernels(cosines: Tensor) -> Tensor:
    """Spread each cosine over KERNELS soft bins, along a new last axis."""
    centres = torch.linspace(0.1, 0.95, KERNELS, device=cosines.device)
    return torch.exp(-(((cosines[..., None] - centres) * 9) ** 2))


def topic(vectors: Tensor) -> Tensor:
    return vectors[..., : vectors.shape[-1] // 2]


class Attend(nn.Module):
    """A transformer layer without positions, whose attention also knows how alike two texts are."""

    def __init__(self, width: int, dropout: nn.Dropout) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.likeness = nn.Parameter(torch.linspace(0, 1, HEADS)[:, None, None])
        self.join = nn.Sequential(nn.Linear(width, width), dropout)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
            dropout,
        )

    def forward(self, x: Tensor, cosines: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.project(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        bias = torch.where(mask[:, None, None], 10 * self.likeness * cosines[:, None], IMPOSSIBLE)
        heard = (query @ key.transpose(2, 3) / key.shape[-1] ** 0.5 + bias).softmax(-1) @ value
        x = x + self.join(heard.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class StepHeads(nn.Module):
    """Which candidates belong, which of them are one step, and in what order they come."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.0)
        self.scale = inputs**0.5
        narrow = width // 2
        self.heed = nn.Linear(inputs, HEADS)
        nn.init.zeros_(self.heed.weight)
        # Selection sees little of what a text says, so that it carries over to new activities.
        self.content = nn.Linear(inputs, KERNELS)
        self.select_input = nn.Linear(2 * KERNELS + 3, narrow)
        self.beliefs = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(narrow), nn.Linear(narrow, 1)) for _ in range(3)
        )
        for belief in self.beliefs:
            # Most candidates do not belong.
            nn.init.constant_(belief.get_parameter("1.bias"), -3.0)
        self.neighbours = nn.ModuleList(nn.Linear(2 * KERNELS + 3, narrow) for _ in range(2))
        self.select_layers = nn.ModuleList(Attend(narrow, self.dropout) for _ in range(2))

        self.meaning = nn.Linear(inputs, inputs, bias=False)
        nn.init.zeros_(self.meaning.weight)
        self.same_line = nn.Parameter(torch.tensor([1.0, -0.7]))

        self.order_input = nn.Linear(3 * inputs, width)
        self.order_layers = nn.ModuleList(Attend(width, self.dropout) for _ in range(2))
        self.order_output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 4 * PAIR_WIDTH + 2))
        self.pair_likeness = nn.Linear(KERNELS + 2, PAIR_WIDTH)
        self.pair = nn.Linear(PAIR_WIDTH, 3)

    def pool(self, pieces: Tensor, mask: Tensor) -> Tensor:
        """Turn the vectors of N texts' pieces (N, P, D) into theirs. The mask is (N, P)."""
        real = mask[..., None]
        weights = torch.where(real, self.heed(pieces), IMPOSSIBLE).softmax(dim=1)
        action = (weights[..., None] * pieces.unflatten(-1, (HEADS, -1))).sum(dim=1).flatten(1)
        return torch.cat([normalize((pieces * real).sum(dim=1)), normalize(action)], dim=-1)

    def select(self, main: Tensor, vectors: Tensor, mask: Tensor) -> Tensor:
        """Give the logits (3, B, N) that candidates belong. The last of the three is the verdict.

        A step that is unlike its main event is found through the likely steps that it is like.
        """
        main, vectors = topic(main), topic(vectors)
        fit, cosines = (vectors * main[:, None]).sum(-1), vectors @ vectors.transpose(1, 2)
        best = torch.where(mask, fit, -1).amax(dim=1, keepdim=True).expand_as(fit)
        plain = torch.stack([fit, best, best - fit], dim=-1) * 4
        content = self.content(self.dropout(vectors * self.scale)) / 4
        x = self.select_input(torch.cat([kernels(fit), plain, content], dim=-1))
        positions = torch.arange(vectors.shape[1], device=vectors.device)
        others = (mask[:, None] & (positions[:, None] != positions)).float()
        bins = kernels(cosines)
        logits = [self.beliefs[0](x).squeeze(-1)]
        for i, layer in enumerate(self.select_layers):
            belief = logits[-1].sigmoid()[:, None]
            sides = torch.stack([others * belief, others * (1 - belief)], dim=2)
            counts = sides.sum(-1)
            means = (sides * cosines[:, :, None]).sum(-1) / (counts + 0.5)
            seen = [(sides @ bins).flatten(2).log1p(), 4 * means, counts[..., :1].log1p()]
            x = layer(x + self.neighbours[i](torch.cat(seen, dim=-1)), cosines, mask)
            logits.append(self.beliefs[i + 1](x).squeeze(-1))
        return torch.stack(logits)

    def same(self, vectors: Tensor) -> Tensor:
        """Give the logits (B, N, N) that two texts are one step."""
        actions = vectors.chunk(2, dim=-1)[1]
        meanings = normalize(actions + self.meaning(actions) / 2, dim=-1)
        slope, offset = 15 * self.same_line
        return slope * (meanings @ meanings.transpose(1, 2)) + offset

    def order(self, main: Tensor, vectors: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """Give the logits (B, N, N) that i is before j, and that they may come either way round;
        then the log-probabilities that j comes straight after i, and that each (B, N) is first.
        """
        topics, actions = vectors.chunk(2, dim=-1)
        main, cosines = topic(main)[:, None].expand_as(topics), topics @ topics.transpose(1, 2)
        # What a script's steps have in common says nothing of their order.
        real = mask[..., None]
        shared = (actions * real).sum(dim=1, keepdim=True) / (real.sum(dim=1, keepdim=True) + 1)
        joined = torch.cat([actions - shared, main / 4, topics * main * self.scale / 4], dim=-1)
        x = self.order_input(self.dropout(joined * self.scale))
        for layer in self.order_layers:
            x = layer(x, cosines, mask)
        a, b, c, d, time, start = self.order_output(x).split([PAIR_WIDTH] * 4 + [1, 1], dim=-1)
        gap = time.transpose(1, 2) - time
        likeness = torch.cat([kernels(cosines), gap[..., None], gap.abs()[..., None]], dim=-1)
        pairs = a[:, :, None] + b[:, None] + c[:, :, None] * d[:, None]
        before, free, follows = self.pair((pairs + self.pair_likeness(likeness)).relu()).unbind(-1)
        positions = torch.arange(vectors.shape[1], device=vectors.device)
        others = mask[:, None] & (positions[:, None] != positions)
        return (
            gap + before - before.transpose(1, 2),
            free + free.transpose(1, 2),
            torch.where(others, follows, IMPOSSIBLE).log_softmax(-1),
            torch.where(mask, (start - time).squeeze(-1), IMPOSSIBLE).log_softmax(-1),
        )
