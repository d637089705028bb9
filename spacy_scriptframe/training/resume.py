"""Let the same `spacy train` command go on from where it was interrupted."""

import hashlib
import sys
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

KEY = "training_run"


class Resume:
    """After initialization, load the checkpoint of an unfinished run with this config and data."""

    def __init__(self, checkpoint: Path | None) -> None:
        self.checkpoint = checkpoint and Path(checkpoint)

    def __call__(self, nlp: Language) -> Language:
        training = nlp.config["training"]
        total = nlp.config.interpolate()["training"]["max_steps"]
        run = {"fingerprint": _fingerprint(nlp), "resumed_at": 0, "step": 0}
        if self.checkpoint and (self.checkpoint / "meta.json").is_file():
            before = srsly.read_json(self.checkpoint / "meta.json").get(KEY, {})
            if before.get("fingerprint") == run["fingerprint"] and 0 < before["step"] < total:
                step = run["resumed_at"] = run["step"] = before["step"]
                print(f"Resuming {self.checkpoint} at step {step} of {total}", file=sys.stderr)
                for name, component in nlp.components:
                    if hasattr(component, "from_disk"):
                        component.from_disk(self.checkpoint / name, exclude=["vocab"])  # type: ignore[call-arg]
                # The loop reads these after this callback. A new seed avoids repeating batches.
                training.update(max_steps=total - step, seed=step)
        # As numbers, because `nlp.resume_training()` does not fill in a config's variables.
        training["optimizer"].update(steps=total, start=run["step"])
        nlp.meta[KEY] = run
        return nlp


def count_step(nlp: Language, info: dict[str, Any]) -> None:
    """Before an update, note the step, for the next checkpoint to save."""
    if run := nlp.meta.get(KEY):
        run["step"] = run["resumed_at"] + info["step"]


def _fingerprint(nlp: Language) -> str:
    config = nlp.config.interpolate()
    digest = hashlib.sha256(config.to_str().encode())
    corpus = config["corpora"]["train"]
    for name in corpus.get("shares", ()):
        digest.update((Path(corpus["folder"]) / f"{name}.jsonl").read_bytes())
    return digest.hexdigest()
