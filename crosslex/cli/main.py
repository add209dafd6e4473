"""The `crosslex` program."""

import io
import logging
import sys

import typer

from crosslex.cli.output import note
from crosslex.errors import CrosslexError
from crosslex.hooks import call_hook


def create_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
    app.callback(help="Search law across languages.")(lambda: None)
    call_hook("register_commands", app)
    return app


def run() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.basicConfig(format="%(message)s")
    try:
        create_app()(prog_name="crosslex")
    except (CrosslexError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
