"""`scriptframe induce` and `scriptframe typical`."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Argument, Option

from .. import annotations, inducing
from ..display.page import render
from ..display.table import script_table, typical_table
from ..errors import InputError
from ..io.journal import State
from ..io.lines import STDIN
from ..io.reading import Item, Source, strictly
from ..io.writing import to_json
from ..jobs.formats import Format, encoded, parse_format
from ..jobs.outputs import open_output
from ..loading import DEFAULT, EVERYDAY, load
from ..scripts.component import MAX_CANDIDATES
from ..summarising import typical_script
from . import options as o
from .parse import ParseFormat

TypicalFormat = Literal["table", "jsonl", "html"]


def induce(
    main_event: Annotated[str, Argument(help='An activity, such as "take a bath".')],
    candidates: Annotated[
        Path, Option(help="A file with a step on each line or in each record; - is standard input.")
    ],
    keep_all: Annotated[bool, Option("--keep-all", help="Only put them in order.")] = False,
    model: o.Model = EVERYDAY,
    output_format: Annotated[ParseFormat | None, o.FORMAT] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    input_format: o.Kind = None,
    text_field: o.TextField = "text",
    encoding: o.Encoding = "utf-8",
) -> None:
    """Select the steps of a main event from candidates, and put them in order."""
    inducing.check_main_event(main_event)
    name = o.format_for(output_format, output, get_args(ParseFormat))
    source = Source([candidates], input_format, True, text_field, encoding)
    o.check_output(output, overwrite, source.files)
    texts = [item.text for item in islice(strictly(source), MAX_CANDIDATES + 1)]
    if len(texts) > MAX_CANDIDATES:
        raise InputError(f"{candidates}: past the limit of {MAX_CANDIDATES:,} candidates")
    doc = inducing.script_doc(main_event, texts, keep_all, None, load(model))
    [script] = annotations.get_scripts(doc)
    if name in ("table", "html"):
        data = encoded(script_table(script) if name == "table" else [render(script)])
        _write(data, parse_format("table"), output, overwrite)
    else:
        own = parse_format(name)
        _write(own.chunk([(Item("", doc.text, {}), doc)]), own, output, overwrite)


def typical(
    main_event: Annotated[
        str, Argument(help="An outcome such as Goal; with --model en_scripts, an activity.")
    ],
    paths: o.Paths = None,
    model: o.Model = DEFAULT,
    min_share: Annotated[
        float, Option(min=0, max=1, help="Keep the steps that this share of the tellings has.")
    ] = 0.1,
    output_format: Annotated[TypicalFormat | None, o.FORMAT] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    input_format: o.Kind = None,
    lines: o.Lines = False,
    text_field: o.TextField = "text",
    encoding: o.Encoding = "utf-8",
) -> None:
    """Show how a main event usually goes in many texts: its steps and transitions, with counts."""
    name = o.format_for(output_format, output, get_args(TypicalFormat))
    source = Source(paths or [STDIN], input_format, lines, text_field, encoding)
    o.check_output(output, overwrite, source.files)
    texts = (item.text for item in strictly(source))
    script = typical_script(main_event, texts, min_share=min_share, nlp=load(model))
    shown = {
        "table": lambda: typical_table(script),
        "jsonl": lambda: [to_json(asdict(script))],
        "html": lambda: [render(script)],
    }
    _write(encoded(shown[name]()), parse_format("table"), output, overwrite)


def _write(chunk: bytes, output_format: Format, path: Path | None, overwrite: bool) -> None:
    with open_output(path, output_format, resume=False, overwrite=overwrite) as output:
        output.add([chunk], State())
        output.finish()


COMMANDS = (induce, typical)
