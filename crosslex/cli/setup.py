"""The commands that need no index of the user's: demo and lexicon."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from crosslex.cli.hits import print_hits
from crosslex.cli.output import note, print_table, progress_bar
from crosslex.shipped import CORPORA

DEMO_QUERY = "cuotas de pesca del bacalao"


def demo(
    location: Annotated[
        str, typer.Option("--index", metavar="PLACE", help="Where to build it.")
    ] = "indexes/demo",
) -> None:
    """Index a small corpus of invented acts, and search it across languages."""
    from crosslex import Index, read

    documents = read(*sorted((CORPORA / "demo").glob("*.jsonl")))

    with progress_bar() as progress:
        index = Index.build(documents, location, progress=progress)
    command = shlex.join(["crosslex", "search", DEMO_QUERY, "--prefer", "en", "--explain", "-k", "5"])
    note(f"Indexed {index.info().documents} invented acts in English, Spanish, French and Portuguese.\n")
    note(f"$ export CROSSLEX_INDEX={shlex.quote(index.store.location)}\n$ {command}\n")
    print_hits(index.search(DEMO_QUERY, prefer="en", explain=True, k=5))


def lexicon(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write the tables.")],
) -> None:
    """Compile the stem-to-synset tables and stop words from NLTK's wordnets."""
    from crosslex.text.compile import compile_lexicons

    print_table(("Language", "Stems"), compile_lexicons(folder).items())
