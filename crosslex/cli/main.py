"""The `crosslex` program."""

import io
import logging
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

import typer

from crosslex.cli.output import note, print_line
from crosslex.errors import CrosslexError
from crosslex.hooks import call_hook

# Each command is the function of that name in this module of crosslex.cli.
COMMANDS = {
    "demo": "setup",
    "index": "changes",
    "search": "search",
    "info": "lookups",
    "show": "lookups",
    "topics": "lookups",
    "classify": "lookups",
    "remove": "changes",
    "retrain": "changes",
    "export": "lookups",
    "copy": "changes",
    "bench": "bench",
    "serve": "serve",
    "lexicon": "setup",
}


def create_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """The program. If the arguments name a built-in command it has that alone, and so starts sooner."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
    app.callback(invoke_without_command=True)(_program)
    chosen = [name for name in arguments[:1] if name in COMMANDS]
    for name in chosen or COMMANDS:
        command: Callable[..., None] = getattr(import_module(f"crosslex.cli.{COMMANDS[name]}"), name)
        app.command()(command)
    if not chosen:
        call_hook("register_commands", app)
    return app


def _program(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """Search law across languages."""
    if version:
        from importlib.metadata import version as version_of

        print_line(f"crosslex {version_of('crosslex')}")
        raise typer.Exit


def run() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    logging.basicConfig(format="%(message)s")
    try:
        create_app(sys.argv[1:])(prog_name="crosslex")
    except (CrosslexError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
