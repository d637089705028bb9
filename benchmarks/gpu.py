"""Check the GPU path, without a network: python benchmarks/gpu.py [--encoder FOLDER]

It trains through `spacy train --gpu-id 0` in mixed precision, loads the result on the CPU and on
the GPU, compares their frames, and times parsing and training beside the bare encoder.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from spacy_scriptframe import load, to_doc
from spacy_scriptframe.corpora.kicktionary import Kicktionary
from spacy_scriptframe.corpora.labels import read_labels
from spacy_scriptframe.evaluation.predictions import predict
from spacy_scriptframe.io.writing import write_docbin, write_jsonl
from spacy_scriptframe.loading import blank, tagger_of
from spacy_scriptframe.records import Record
from spacy_scriptframe.runtime.transformer import autocast, backbone_of, save_encoder

ROOT = Path(__file__).parent.parent
STEPS, BATCH_SIZE, DEV_TEXTS = 300, 32, 100
TOLERANCE = 0.005


def train(encoder: str, records: list[Record], folder: Path) -> Path:
    write_jsonl(folder / "train.jsonl", records[DEV_TEXTS:])
    write_docbin(folder / "dev.spacy", blank(), records[:DEV_TEXTS])
    settings = {
        "paths.corpus": folder,
        "paths.dev": folder / "dev.spacy",
        "training.max_steps": STEPS,
        "training.eval_frequency": STEPS,
        "training.batcher.size": BATCH_SIZE,
        "components.frame_tagger.model.tok2vec.name": encoder,
    }
    command = [sys.executable, "-m", "spacy", "train", str(ROOT / "configs/frames.cfg")]
    overrides = [f"--{name}={value}" for name, value in settings.items()]
    subprocess.run([*command, "--gpu-id", "0", "-o", str(folder), *overrides], check=True)
    return folder / "model-last"


def compare(on_cpu: list[Record], on_gpu: list[Record]) -> bool:
    cpu, gpu = (
        {
            (i, f["name"], str(f["target"]), str([(r["name"], r["text"]) for r in f["roles"]])): f
            for i, record in enumerate(records)
            for f in record["frames"]
        }
        for records in (on_cpu, on_gpu)
    )
    shared = cpu.keys() & gpu.keys()
    gap = max((abs(cpu[key]["score"] - gpu[key]["score"]) for key in shared), default=1.0)
    print(f"Frames: {len(cpu)} on the CPU, {len(gpu)} on the GPU, {len(shared)} alike with roles")
    print(f"Largest difference in score: {gap:.3f}")
    return gap <= TOLERANCE and len(shared) >= 0.99 * max(len(cpu), len(gpu))


def seconds(job: Callable[[], object]) -> float:
    """Time a second run, after the first has warmed up."""
    for _ in range(2):
        torch.cuda.synchronize()
        start = time.perf_counter()
        job()
        torch.cuda.synchronize()
    return time.perf_counter() - start


def time_beside_the_encoder(nlp: Language, records: list[Record]) -> None:
    backbone = backbone_of(tagger_of(nlp).model)
    encoder, records = backbone.transformer, sorted(records, key=lambda r: len(r["text"]))
    texts = [record["text"] for record in records]
    batches = [
        backbone.tokenizer(batch, padding=True, return_tensors="pt").to("cuda")
        for batch in minibatch(texts, BATCH_SIZE)
    ]
    examples = [Example(nlp.make_doc(record["text"]), to_doc(nlp, record)) for record in records]
    optimizer = nlp.create_optimizer()

    def bare(training: bool) -> None:
        encoder.train(training)
        with torch.set_grad_enabled(training), autocast(encoder.device, training):
            for batch in batches:
                total = encoder(**batch).last_hidden_state.sum()
                if training:
                    total.backward()

    def update() -> None:
        for batch in minibatch(examples, BATCH_SIZE):
            nlp.update(batch, sgd=optimizer)

    words = sum(len(text.split()) for text in texts)
    for name, ours, theirs in (
        ("nlp.pipe", seconds(lambda: list(nlp.pipe(texts))), seconds(lambda: bare(False))),
        ("training", seconds(update), seconds(lambda: bare(True))),
    ):
        print(f"{name}: {words / ours:,.0f} words/s; bare encoder {words / theirs:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="A Hugging Face folder; the shipped encoder by default")
    encoder = parser.parse_args().encoder
    if not torch.cuda.is_available():
        sys.exit("torch finds no GPU.")
    print(torch.cuda.get_device_name(0), "with torch", torch.__version__)
    no_lexicon = Kicktionary(scenes=defaultdict(str))
    records = list(read_labels(ROOT / "assets/labels/written.jsonl", {}, no_lexicon))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if encoder is None:
            from spacy_scriptframe.runtime.export import restore

            encoder = str(folder / "encoder")
            save_encoder(tagger_of(restore(load())).model, Path(encoder))
        trained = train(encoder, records, folder)
        on_cpu = predict(spacy.load(trained), records[:DEV_TEXTS])
        spacy.require_gpu(0)
        nlp = spacy.load(trained)
    alike = compare(on_cpu, predict(nlp, records[:DEV_TEXTS]))
    time_beside_the_encoder(nlp, records[DEV_TEXTS:])
    sys.exit(None if alike else "The GPU's frames differ from the CPU's.")


if __name__ == "__main__":
    main()
