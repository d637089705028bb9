"""The layers above the encoder. Torch trains them, and export traces the same code into ONNX.

Shapes: S segments, W words, A anchors, F frames, T tags of one frame, H the hidden width.
"""

import torch
from torch import Tensor, nn

MAX_DISTANCE = 24
IMPOSSIBLE = -1e4


class BiLSTM(nn.Module):
    """Reads each row both ways, padding last. Packed sequences train far slower on a CPU."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, width, batch_first=True)
        self.back = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, x: Tensor, lengths: Tensor | None) -> Tensor:
        def flip(rows: Tensor) -> Tensor:
            if lengths is None:
                return rows.flip(1)
            order = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
            return rows.gather(1, order[..., None].expand_as(rows))

        return torch.cat([self.onward(x)[0], flip(self.back(flip(x))[0])], dim=-1)


class FrameHeads(nn.Module):
    """Give each word a frame or none; from one such word, the anchor, tag target and roles."""

    tag_table: Tensor

    def __init__(self, inputs: int, tag_table: list[list[int]], width: int, depth: int) -> None:
        super().__init__()
        self.register_buffer("tag_table", torch.tensor(tag_table), persistent=False)
        frames, tags = len(tag_table), max(map(max, tag_table)) + 1
        self.dropout = nn.Dropout(0.0)
        self.frame = nn.Linear(inputs, frames)
        self.states = nn.Linear(inputs, 4 * width)
        self.frame_embedding = nn.Embedding(frames, width)
        self.distance_embedding = nn.Embedding(2 * MAX_DISTANCE + 1, width)
        self.norm = nn.LayerNorm(width)
        self.lstms = nn.ModuleList(BiLSTM(2 * width if i else width, width) for i in range(depth))
        self.target = nn.Linear(2 * width, 1)
        self.tag_embedding = nn.Embedding(tags, 2 * width)
        self.tag_bias = nn.Embedding(tags, 1)
        for table in (self.frame_embedding, self.distance_embedding):
            nn.init.normal_(table.weight, std=0.5)
        for table in (self.tag_embedding, self.tag_bias):
            nn.init.normal_(table.weight, std=0.05)

    def read(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Turn word vectors (S, W, inputs) into frame logits (S, W, F) and states (S, W, 4H)."""
        words = self.dropout(words)
        return self.frame(words), self.states(words)

    def tag(
        self,
        states: Tensor,
        segments: Tensor,
        anchors: Tensor,
        frames: Tensor,
        lengths: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Give target logits (A, W) and log-probabilities of each frame's own tags (A, W, T).

        `segments`, `anchors` and `frames` (A,) say where each anchor is and what it evokes.
        `lengths` (A,) counts the words of its segment; without it none is padded.
        """
        word, key, anchor, query = states.chunk(4, dim=-1)
        positions = torch.arange(states.shape[1], device=states.device)
        distances = (positions - anchors[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE)
        at = segments * states.shape[1] + anchors
        asked = anchor.flatten(0, 1)[at] + self.frame_embedding(frames)
        x = word[segments] + key[segments] * query.flatten(0, 1)[at][:, None] + asked[:, None]
        x = self.norm(x + self.distance_embedding(distances + MAX_DISTANCE))
        for lstm in self.lstms:
            x = self.dropout(lstm(x, lengths))
        own = self.tag_table[frames]
        tags = own.clamp(min=0)
        bias = torch.where(own < 0, IMPOSSIBLE, self.tag_bias(tags).squeeze(-1))
        logits = x @ self.tag_embedding(tags).transpose(1, 2) + bias[:, None]
        return self.target(x).squeeze(-1), logits.log_softmax(-1)
