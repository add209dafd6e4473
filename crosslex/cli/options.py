"""The options that several commands share."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crosslex.documents import MAX_DOCUMENT_CHARACTERS
from crosslex.settings import Hashing, ModelName

if TYPE_CHECKING:
    from crosslex.index import Index

DEFAULT_INDEX = "indexes/default"

IndexOption = Annotated[
    str, typer.Option("--index", envvar="CROSSLEX_INDEX", metavar="PLACE", help="A folder or a cluster URL.")
]
TextArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TEXT]", help="The text. Standard input is read for '-' or none."),
]
FileOption = Annotated[
    Path | None, typer.Option("--file", metavar="F", help="Take the text from a document.")
]
IdOption = Annotated[
    str | None, typer.Option("--id", metavar="ID", help="Take the text from an indexed act.")
]
ThesaurusOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="EuroVoc or another thesaurus, as SKOS or JSON Lines.")
]


def _tuning(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Topic model (the defaults fit the collection)")


_SETTINGS = {
    "model": Annotated[ModelName | None, typer.Option(help="The topic model; 'anchored' for a new index.")],
    "topics": Annotated[int | None, _tuning("The number of topics.")],
    "sweeps": Annotated[int | None, _tuning("Gibbs sweeps.")],
    "sample": Annotated[int | None, _tuning("Documents a language to train topics on.")],
    "alpha": Annotated[float | None, _tuning("The prior on a document's topics.")],
    "beta": Annotated[float | None, _tuning("The prior on a topic's words.")],
    "min_df": Annotated[float | None, _tuning("Drop words in under this share of the documents.")],
    "max_df": Annotated[float | None, _tuning("Drop words in over this share of the documents.")],
    "seed": Annotated[int | None, _tuning("The random seed.")],
    "opening": Annotated[int | None, _tuning("Words of each document that lda and labeled-lda train on.")],
    "top_words": Annotated[int | None, _tuning("Words whose synsets stand for a topic.")],
    "hashing": Annotated[Hashing | None, _tuning("How lda and labeled-lda group topics into levels.")],
    "levels": Annotated[int | None, _tuning("Levels in their hierarchies.")],
    "filter_synsets": Annotated[
        bool | None, _tuning("Whether lda drops unrepresentative synsets.", "--filter-synsets/--all-synsets")
    ],
}


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that ends in `**settings` an option for each field of `Settings`."""
    *own, _ = inspect.signature(command).parameters.values()
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _SETTINGS.items()
    ]
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def open_index(location: str) -> "Index":
    from crosslex.index import Index

    return Index.open(location)


def one_query(words: list[str] | None, file: Path | None, id: str | None) -> dict[str, Any]:
    """The one way in which the query was given, as a keyword of `Index.search`."""
    given = {"text": " ".join(words) if words else None, "file": file, "id": id}
    given = {name: value for name, value in given.items() if value is not None}
    if len(given) > 1 or (not given and sys.stdin.isatty()):
        raise typer.BadParameter("Give exactly one of TEXT, --file and --id.")
    if not given or words == ["-"]:
        from crosslex.readers.files import decode

        return {"text": decode(sys.stdin.buffer.read(4 * MAX_DOCUMENT_CHARACTERS + 1))}
    return given
