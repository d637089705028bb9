"""The options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from ..io.lines import STDIN, stdin_status, suffix_of
from ..io.reading import InputFormat

FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".spacy": "docbin",
    ".parquet": "parquet",
    ".txt": "table",
    "": "table",
}
FORMAT = Option("--format", help="By default what OUT's suffix says, or else a table.")

Paths = Annotated[
    list[Path] | None,
    Argument(
        help="Files or folders of .txt, .jsonl, .csv, .tsv, .spacy and .parquet, gzipped or not. "
        "None, or -, is standard input."
    ),
]
Model = Annotated[str, Option(help="A pipeline's name or folder.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="OUT", help="A file; .gz compresses it.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace OUT if it exists.")]
Resume = Annotated[bool, Option("--resume", help="Go on with an unfinished run on OUT.")]
Kind = Annotated[
    InputFormat | None, Option(help="By default, what the file's suffix says, else text.")
]
Lines = Annotated[bool, Option("--lines", help="Each line of text is a document.")]
TextField = Annotated[str, Option(help="The field or column that holds a record's text.")]
Encoding = Annotated[str, Option(help="That of the input, such as cp1252 or utf-16.")]
Processes = Annotated[int | None, Option(min=1, help="By default, one for each core.")]


def format_for(given: str | None, output: Path | None, known: tuple[str, ...]) -> str:
    name = given or FORMAT_OF_SUFFIX.get(suffix_of(output) if output else "")
    if name not in known:
        raise InputError(f"{output}: say what to write in it with --format {'|'.join(known)}")
    return name


def check_output(output: Path | None, overwrite: bool, inputs: list[Path]) -> None:
    if output and output != STDIN and (output.is_dir() or output.is_file()):
        if output.is_dir() or not overwrite:
            raise InputError(
                f"{output}: exists; name another file, or replace one with --overwrite"
            )
        statuses = (stdin_status() if path == STDIN else path.stat() for path in inputs)
        if any(status and os.path.samestat(status, output.stat()) for status in statuses):
            raise InputError(f"{output}: is also an input; write the results somewhere else")
