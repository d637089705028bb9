"""Trim a multilingual vocabulary, which is most of a compact encoder's size."""

import json
from collections.abc import Iterable

from tokenizers import Tokenizer

from ..errors import InputError


def trim(tokenizer: Tokenizer, size: int, used: Iterable[int]) -> tuple[str, list[int]]:
    """Give the JSON of a tokenizer with `size` pieces, and the old id of each of them.

    Special pieces and single characters always stay, so every word of every writing system can
    still be spelt. Then come the `used` pieces, then the commonest of the others.
    """
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    if model["type"] != "Unigram":
        raise InputError(f"only a Unigram vocabulary can be trimmed, and this is {model['type']}")
    pieces, wanted = model["vocab"], set(used)
    special = {token["id"] for token in spec["added_tokens"]}
    needed = special | {i for i, (piece, _) in enumerate(pieces) if len(piece) == 1}
    ranked = sorted(
        range(len(pieces)), key=lambda i: (i not in needed, i not in wanted, -pieces[i][1])
    )
    kept = sorted(ranked[: max(size, len(needed))])
    new = {old: i for i, old in enumerate(kept)}
    model.update(vocab=[pieces[i] for i in kept], unk_id=new[model["unk_id"]])
    for token in spec["added_tokens"]:
        token["id"] = new[token["id"]]
    for token in spec["post_processor"]["special_tokens"].values():
        token["ids"] = [new[i] for i in token["ids"]]
    return json.dumps(spec, ensure_ascii=False, separators=(",", ":")), kept
