"""`scriptframe parse` and `scriptframe timeline`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Exit, Option

from ..errors import InputError
from ..io.lines import STDIN
from ..io.reading import Item, Source
from ..jobs.formats import parse_format
from ..jobs.outputs import open_output
from ..jobs.parser import Parser
from ..jobs.run import run
from ..jobs.timelines import joined, timeline_format
from ..jobs.workers import Job
from ..loading import DEFAULT, inducer_of, is_exported, load
from ..runtime.threads import default_threads
from . import options as o

ParseFormat = Literal["table", "jsonl", "csv", "html", "docbin", "parquet"]
TimelineFormat = Literal["table", "jsonl", "csv"]


def parse(
    paths: o.Paths = None,
    model: o.Model = DEFAULT,
    output_format: Annotated[ParseFormat | None, o.FORMAT] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    resume: o.Resume = False,
    input_format: o.Kind = None,
    lines: o.Lines = False,
    text_field: o.TextField = "text",
    encoding: o.Encoding = "utf-8",
    main_event: Annotated[
        str | None, Option(help="For en_scripts, where a record has no field of this name.")
    ] = None,
    processes: o.Processes = None,
) -> None:
    """Find the frames and scripts of texts."""
    name = o.format_for(output_format, output, get_args(ParseFormat))
    source = Source(paths or [STDIN], input_format, lines, text_field, encoding)
    o.check_output(output, overwrite, source.files)
    job = Job(Parser(load(model), main_event), parse_format(name))
    _run(job, source, source, output, resume, overwrite, (name, main_event), processes)


def timeline(
    paths: o.Paths = None,
    model: o.Model = DEFAULT,
    output_format: Annotated[TimelineFormat | None, o.FORMAT] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    resume: o.Resume = False,
    input_format: o.Kind = None,
    lines: o.Lines = False,
    text_field: o.TextField = "text",
    encoding: o.Encoding = "utf-8",
    minute_field: Annotated[str, Option(help="The field that holds an entry's minute.")] = "minute",
    match_field: Annotated[
        str | None,
        Option(help="Read entries with the same value in this field as one text, oldest first."),
    ] = None,
    processes: o.Processes = None,
) -> None:
    """List a match's passages of play, with their minutes, outcomes, players and steps."""
    name = o.format_for(output_format, output, get_args(TimelineFormat))
    source = Source(paths or [STDIN], input_format, lines, text_field, encoding)
    o.check_output(output, overwrite, source.files)
    nlp = load(model)
    if not inducer_of(nlp).finds_passages:
        raise InputError(f"{model}: does not find passages of play")
    items = joined(source, match_field, nlp.max_length) if match_field else source
    job = Job(Parser(nlp), timeline_format(name, minute_field))
    _run(job, source, items, output, resume, overwrite, ("timeline", name, minute_field), processes)


def _run(
    job: Job,
    source: Source,
    items: Iterable[Item | InputError],
    path: Path | None,
    resume: bool,
    overwrite: bool,
    settings: tuple,
    processes: int | None,
) -> None:
    nlp = job.parser.nlp
    source.limit = nlp.max_length
    # Torch already takes every core, and workers would hold back the lines of a live ticker.
    processes = processes or (default_threads() if is_exported(nlp) and not source.is_live else 1)
    settings += (nlp.meta["name"], nlp.meta["version"], nlp.config.to_str())
    with open_output(path, job.output_format, resume, overwrite) as output:
        try:
            faults = run(job, source, items, output, settings, processes)
        except (KeyboardInterrupt, OSError):
            if output.state.records:
                print("scriptframe: stopped; add --resume to go on from here", file=sys.stderr)
            raise
    if faults:
        if faults > 1:
            print(f"scriptframe: {faults:,} records or files were left out", file=sys.stderr)
        raise Exit(1)


COMMANDS = (parse, timeline)
