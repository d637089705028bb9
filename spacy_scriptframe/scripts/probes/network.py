"""One of the paper's three probes, in one of its four modes, on any masked language model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from ...errors import InputError
from ...runtime.padding import pad
from ...runtime.pieces import check_length

MODES = ("pretrained", "finetuning", "ptuning", "ptuning_freeze")
# The words for yes and for no. The start probe has an MLP in their place.
LABEL_WORDS = {"inclusion": ("include", "except"), "start": (), "order": ("before", "after")}
# Three runs of three. Among piece ids, prompt vector n is -1 - n.
PROMPTS = ([-1, -2, -3], [-4, -5, -6], [-7, -8, -9])

Pair = tuple[str, str]


class PromptEncoder(nn.Module):
    """P-tuning's prompt vectors: embeddings, through a BiLSTM and an MLP."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(sum(map(len, PROMPTS)), width))
        self.lstm = nn.LSTM(width, width // 2, num_layers=2, bidirectional=True)
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self) -> Tensor:
        with torch.autocast(self.embeddings.device.type, enabled=False):
            return self.mlp(self.lstm(self.embeddings)[0])


class Probe(nn.Module):
    def __init__(self, name: str, mode: str, task: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        if self.tokenizer.mask_token_id is None:
            raise InputError(f"{name}: not a masked language model; it has no mask token")
        self.labels = [self._label(name, word) for word in LABEL_WORDS[task]]
        self.model = (AutoModelForMaskedLM if self.labels else AutoModel).from_pretrained(name)
        self.model.requires_grad_(mode in ("finetuning", "ptuning"))
        if mode.startswith("ptuning"):
            self.prompts = PromptEncoder(self.model.get_input_embeddings().embedding_dim)
        if not self.labels:
            width = self.model.config.hidden_size
            self.mlp = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))

    def rows(self, pairs: Sequence[Pair]) -> list[list[int]]:
        """Spell each pair as piece ids, with the prompts where the authors' code puts them."""
        tokenizer, prompted = self.tokenizer, hasattr(self, "prompts")
        one, two, three = PROMPTS if prompted else ([], [], [])
        if self.labels:
            head, middle = [], [*one, tokenizer.mask_token_id, *two]
        else:
            head, middle = one, two or self._pieces(" start with")
        spelt = {text: self._pieces(text) for text in {t for a, b in pairs for t in (a, f" {b}")}}
        first, last = tokenizer.cls_token_id, tokenizer.sep_token_id
        rows = [[first, *head, *spelt[a], *middle, *spelt[f" {b}"], *three, last] for a, b in pairs]
        for row, pair in zip(rows, pairs, strict=True):
            check_length(len(row), max(pair, key=len))
        return rows

    def forward(self, rows: Sequence[list[int]]) -> Tensor:
        """Give logits over the vocabulary at the mask (N, V), or the start probe's scores (N,)."""
        device = self.model.device
        ids = pad([np.array(row) for row in rows], device, self.tokenizer.pad_token_id)
        vectors = self.model.get_input_embeddings()(ids.clamp(min=0))
        if hasattr(self, "prompts"):
            prompts = self.prompts()[(-1 - ids).clamp(min=0)]
            vectors = torch.where(ids[..., None] < 0, prompts, vectors)
        inputs = {"inputs_embeds": vectors, "attention_mask": ids != self.tokenizer.pad_token_id}
        if not self.labels:
            return self.mlp(self.model(**inputs).last_hidden_state[:, 0]).squeeze(-1).float()

        # Every model has its own head. This way it reads the mask's vector and no other.
        def keep_mask(module: nn.Module, arguments: Any, output: Any) -> None:
            at_mask = output.last_hidden_state[ids == self.tokenizer.mask_token_id]
            output.last_hidden_state = at_mask[:, None]

        with self.model.base_model.register_forward_hook(keep_mask):
            return self.model(**inputs).logits[:, 0].float()

    def _pieces(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def _label(self, name: str, word: str) -> int:
        ids = self._pieces(f" {word}")
        if len(ids) != 1 or ids[0] == self.tokenizer.unk_token_id:
            pieces = self.tokenizer.convert_ids_to_tokens(ids)
            raise InputError(
                f"{name}: the label word {word!r} is not one piece in its vocabulary, but "
                f"{pieces}, so it cannot fill a mask"
            )
        return ids[0]
