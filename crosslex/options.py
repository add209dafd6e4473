"""The choices that a search offers. Light to import, since the command line shows them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from crosslex.documents import Document

LABELLED = "labelled"  # the facet of every document that has labels


class Candidates(StrEnum):
    auto = "auto"
    exact = "exact"
    postings = "postings"
    kdtree = "kdtree"


@dataclass(frozen=True)
class Filters:
    """A document passes if it has a facet of each group, and a date within the bounds that are set."""

    facets: tuple[tuple[str, ...], ...] = ()
    since: str = ""
    until: str = ""  # dates compare as text, so `2016~` is after every day of that year

    def __bool__(self) -> bool:
        return bool(self.facets or self.since or self.until)

    def passes(self, document: Document) -> bool:
        if (self.since or self.until) and not (
            document.date and self.since <= document.date <= (self.until or "~")
        ):
            return False
        return all(not facets_of(document).isdisjoint(group) for group in self.facets)


def label_facet(label: str) -> str:
    return f"label {str(label).strip().casefold()}"


def metadata_facet(key: str, value: Any) -> str:
    spelled = value if isinstance(value, str) else json.dumps(value)
    return f"where {key.strip()}={spelled.strip()}".casefold()


def facets_of(document: Document) -> set[str]:
    """All that `--label` and `--where` can ask of a document."""
    facets = set(map(label_facet, document.labels)) | ({LABELLED} if document.labels else set())
    for key, value in document.metadata.items():
        values = value if isinstance(value, list | tuple) else [value]
        facets.update(metadata_facet(key, item) for item in values if not isinstance(item, Mapping))
    return facets
