"""The options that several commands share."""

import sys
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
ModelOption = Annotated[ModelName | None, typer.Option(help="The topic model; 'anchored' for a new index.")]
ThesaurusOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="EuroVoc or another thesaurus, as SKOS or JSON Lines.")
]


def _tuning(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Topic model (the defaults fit the collection)")


TopicsOption = Annotated[int | None, _tuning("The number of topics.")]
SweepsOption = Annotated[int | None, _tuning("Gibbs sweeps.")]
SampleOption = Annotated[int | None, _tuning("Documents a language to train topics on.")]
AlphaOption = Annotated[float | None, _tuning("The prior on a document's topics.")]
BetaOption = Annotated[float | None, _tuning("The prior on a topic's words.")]
MinDfOption = Annotated[float | None, _tuning("Drop words in under this share of the documents.")]
MaxDfOption = Annotated[float | None, _tuning("Drop words in over this share of the documents.")]
SeedOption = Annotated[int | None, _tuning("The random seed.")]
OpeningOption = Annotated[int | None, _tuning("Words of each document that lda and labeled-lda train on.")]
TopWordsOption = Annotated[int | None, _tuning("Words whose synsets stand for a topic.")]
HashingOption = Annotated[Hashing | None, _tuning("How lda and labeled-lda group topics into levels.")]
LevelsOption = Annotated[int | None, _tuning("Levels in their hierarchies.")]
FilterSynsetsOption = Annotated[
    bool | None, _tuning("Whether lda drops unrepresentative synsets.", "--filter-synsets/--all-synsets")
]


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
