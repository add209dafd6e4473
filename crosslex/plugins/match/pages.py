"""The page of `crosslex serve` that matches a contract to a commentary."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.match.splitting import split

if TYPE_CHECKING:
    from crosslex.web import Form, Site

SHOWN_CHAPTERS = 3
MOST_CLAUSES = 1000


def register_pages(site: "Site") -> None:
    site.add_templates("match", Path(__file__).parent)
    site.add_form("/match", "Match clauses", "match/page.html", _match)


def _match(form: "Form") -> dict[str, object]:
    from crosslex.plugins.match.ranking import match

    clauses, chapters = _fragments(form.documents("contract")), _fragments(form.documents("commentary"))
    if len(clauses) > MOST_CLAUSES:
        raise InputError(f"The contract has more than the limit of {MOST_CLAUSES:,} clauses; send a part.")
    matches = match(clauses, chapters, SHOWN_CHAPTERS, explain=True)
    return {"matches": matches, "clauses": clauses, "chapters": chapters}


def _fragments(documents: list[Document]) -> list[Document]:
    """A file of several documents is one of rows, which are fragments already."""
    fragments = []
    for source, found in groupby(documents, lambda document: document.source):
        own = list(found)
        fragments += split([replace(own[0], id=Path(source).stem)]) if len(own) == 1 else own
    return fragments
