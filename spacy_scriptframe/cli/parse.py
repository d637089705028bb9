"""`scriptframe parse`."""

import os
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated, TextIO

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from ..display.table import table
from ..errors import InputError
from ..io.reading import STDIN, SUFFIXES, InputFormat, Item, files_under, read_items
from ..io.writing import replacing, to_json
from ..loading import DEFAULT, load, tagger_of
from ..records import to_record

# A batch ends at either limit, so that memory stays flat for short and long documents alike.
BATCH_DOCUMENTS = 256
BATCH_CHARACTERS = 200_000


class OutputFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


def parse(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Files or folders of .txt and .jsonl. None, or -, is standard input."),
    ] = None,
    model: Annotated[str, Option(help="A pipeline's name or folder.")] = DEFAULT,
    output_format: Annotated[
        OutputFormat | None, Option("--format", help="A table, unless OUT ends in .jsonl.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="OUT")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace OUT if it exists.")] = False,
    input_format: Annotated[
        InputFormat | None, Option(help="By default, what the file's suffix says, else text.")
    ] = None,
    lines: Annotated[bool, Option("--lines", help="Each line of text is a document.")] = False,
    text_field: Annotated[str, Option(help="The field of a record that holds its text.")] = "text",
) -> None:
    """Find the frames of texts."""
    paths = paths or [STDIN]
    for path in paths:
        if path != STDIN and not path.exists():
            raise InputError(f"{path}: no such file or folder")
    if output and (output.is_dir() or (output.is_file() and not overwrite)):
        raise InputError(f"{output}: exists; name another file, or replace one with --overwrite")
    if output and output.is_file():
        files = (file for path in paths if path != STDIN for file in files_under(path))
        if any(map(output.samefile, files)):
            raise InputError(f"{output}: is also an input; write the results somewhere else")
    if not output_format and output and SUFFIXES.get(output.suffix.lower()) is InputFormat.JSONL:
        output_format = OutputFormat.JSONL
    nlp = load(model)
    tagger_of(nlp)
    items = chain.from_iterable(
        read_items(path, input_format, lines=lines, text_field=text_field, limit=nlp.max_length)
        for path in paths
    )
    with _opened(output) as file:
        for batch in _batches(items, live=STDIN in paths):
            _write(nlp, batch, output_format or OutputFormat.TABLE, file)


def _write(nlp: Language, batch: list[Item], output_format: OutputFormat, file: TextIO) -> None:
    # The zone frees the batch's words from the vocabulary.
    with nlp.memory_zone():
        for item, doc in zip(batch, nlp.pipe(item.text for item in batch), strict=True):
            shown = (
                [_json(item, doc)]
                if output_format is OutputFormat.JSONL
                else table(doc, item.place)
            )
            file.writelines(f"{line}\n" for line in shown)
    file.flush()


def _json(item: Item, doc: Doc) -> str:
    """Results take the place of earlier results or labels, but never of a field's other data."""
    fields = dict(item.fields)
    clashes = {
        "text": fields.get("text", item.text) != item.text,
        "frames": not _holds(fields.get("frames", []), "target"),
        "scripts": not _holds(fields.get("scripts", []), "steps"),
    }
    if name := next(filter(clashes.get, clashes), None):
        raise InputError(f"{item.place}: the result would overwrite the field {name!r}; rename it")
    if "frames" in fields:
        # It spoke of the frames that are replaced.
        fields.pop("partial", None)
    return to_json(fields | to_record(doc))


def _holds(value: object, key: str) -> bool:
    return isinstance(value, list) and all(isinstance(v, dict) and key in v for v in value)


def _stdin_is_idle() -> bool:
    return os.name == "posix" and not select.select([0], [], [], 0)[0]


def _batches(items: Iterable[Item], live: bool) -> Iterator[list[Item]]:
    """Yield batches. On bad input, yield what was read before it, then raise."""
    batch: list[Item] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += len(item.text)
            full = len(batch) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS
            # A live ticker's line is parsed as it comes.
            if full or (live and _stdin_is_idle()):
                yield batch
                batch, size = [], 0
    except InputError:
        yield batch
        raise
    yield batch


@contextmanager
def _opened(output: Path | None) -> Iterator[TextIO]:
    # JSON may spell half of a surrogate pair in any field, and gets it back as it was spelt.
    settings: dict = {"encoding": "utf-8", "errors": "backslashreplace"}
    if output is None or output == STDIN:
        sys.stdout.reconfigure(**settings)  # type: ignore[union-attr]
        yield sys.stdout
    elif output.exists() and not output.is_file():
        # A device or a pipe is written to, never replaced.
        with output.open("w", **settings) as file:
            yield file
    else:
        with replacing(output) as draft, draft.open("w", **settings) as file:
            yield file
