"""The commands that make one model from another."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import spacy
from spacy.language import Language
from typer import Option

from ..errors import InputError, require_train_extra
from ..io.reading import read_items, read_labelled
from ..io.writing import replacing, write_jsonl
from ..loading import load, tagger_of
from ..training import calibration, distil

GpuId = Annotated[int, Option(help="The GPU to run on; -1 is the CPU.")]


def calibrate(model: str, output: Path, dev: list[Path]) -> None:
    """Fit a pipeline's scores and thresholds to fully labelled JSONL that it did not train on."""
    _check_replaceable(output)
    nlp = load(model)
    calibration.calibrate(nlp, list(chain(*map(read_labelled, dev))))
    _save(nlp, output)


def export(
    model: str,
    output: Path,
    pieces: Annotated[int | None, Option(help="Trim the vocabulary to this size.")] = None,
    keep: Annotated[
        list[Path] | None, Option(help="Text or JSONL whose pieces the trimming keeps.")
    ] = None,
    four_bits: Annotated[
        bool, Option("--four-bits", help="Halve the piece embeddings, from eight bits a value.")
    ] = False,
    meta: Annotated[Path | None, Option(help="JSON with the name, version and so on.")] = None,
) -> None:
    """Turn a trained pipeline into an int8 ONNX one, which parses faster and without torch."""
    require_train_extra("Exporting")
    from ..runtime import export as runtime

    _check_replaceable(output)
    nlp = runtime.export(load(model), pieces, _texts(keep or []), four_bits)
    if meta:
        nlp.meta.update(spacy.util.load_meta(meta))
    _save(nlp, output)


def restore(model: str, output: Path) -> None:
    """Turn an exported pipeline back into a torch one, which can be trained further."""
    require_train_extra("Restoring")
    from ..runtime import export as runtime

    _check_replaceable(output)
    _save(runtime.restore(load(model)), output)


def save_encoder(model: str, output: Path) -> None:
    """Save a trained pipeline's encoder without its decoders, as a Hugging Face folder."""
    require_train_extra("Saving an encoder")
    from ..runtime import transformer

    transformer.save_encoder(tagger_of(load(model)).model, output)


def adapt(
    encoder: str,
    texts: list[Path],
    output: Annotated[Path, Option("--output", "-o", help="The folder to save the encoder in.")],
    epochs: Annotated[int, Option(min=1)] = 3,
    sentences: Annotated[int | None, Option(min=1, help="Use a sample of this size.")] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Adapt a Hugging Face encoder to your text by masked-LM training."""
    require_train_extra("Adapting an encoder")
    from ..training import adapt as training

    device = "cpu" if gpu_id < 0 else f"cuda:{gpu_id}"
    training.adapt(encoder, _texts(texts), output, epochs, sentences, device)


def label(
    teacher: str,
    texts: list[Path],
    output: Annotated[Path, Option("--output", "-o", help="The folder for NAME.jsonl of each.")],
    gpu_id: GpuId = -1,
) -> None:
    """Label texts with a teacher, for a student to train on. Frames that they have are kept."""
    targets = {(output / f"{path.stem}.jsonl").resolve(): path for path in texts}
    if len(targets) < len(texts) or any(path.resolve() in targets for path in texts):
        raise InputError(f"{output}: a file of labels would replace an input or another's labels")
    nlp = load_on(gpu_id, teacher)
    for target, path in targets.items():
        items = read_items(path, lines=True)
        write_jsonl(target, distil.label(nlp, ({**i.fields, "text": i.text} for i in items)))


def load_on(gpu_id: int, model: str) -> Language:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    return load(model)


def _texts(paths: list[Path]) -> list[str]:
    return [item.text for path in paths for item in read_items(path)]


def _check_replaceable(output: Path) -> None:
    """Refuse a folder that holds anything but a saved pipeline, since saving replaces it whole."""
    parts = set()
    if (output / "meta.json").is_file() and (output / "vocab").is_dir():
        components = spacy.util.load_meta(output / "meta.json").get("components", ())
        parts = {"config.cfg", "meta.json", "tokenizer", "vocab", *components}
    if output.exists() and any(path.name not in parts for path in output.iterdir()):
        raise InputError(f"{output}: holds files that are not a pipeline; name another folder")


def _save(nlp: Language, output: Path) -> None:
    with replacing(output) as draft:
        nlp.to_disk(draft)


COMMANDS = (calibrate, export, restore, save_encoder, adapt, label)
