"""The `scriptframe` command."""

import sys

import typer

from ..display.table import printable
from ..errors import InputError, MissingExtraError
from . import data, frames, models, parse, results, scripts

app = typer.Typer(
    help="Turn text into events, and events into scripts. Each command has its own --help.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (*parse.COMMANDS, *scripts.COMMANDS, *frames.COMMANDS):
    app.command()(command)
for panel, module in (("Corpora", data), ("Models", models), ("Results", results)):
    for command in module.COMMANDS:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    """Run a command. What a user can put right is one line on standard error, and exit code 1."""
    try:
        app(prog_name="scriptframe")
    except (InputError, MissingExtraError, OSError) as error:
        sys.exit(f"scriptframe: {printable(str(error))}")
