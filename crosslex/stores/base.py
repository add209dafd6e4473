"""The contract that the embedded store and the cluster both keep.

A document is known by its `Key`. It is pending from when it is put, or the model is replaced, until its
entries are put.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, TypeVar

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.entries import Entries, Part, act_number
from crosslex.errors import StoreError
from crosslex.options import Candidates, Filters
from crosslex.ragged import Rows
from crosslex.threads import single_threaded_blas
from crosslex.topics.model import Model

FORMAT_VERSION = 1
READING_ATTEMPTS = 8

Result = TypeVar("Result")


class OutdatedViewError(StoreError):
    """A cluster has moved on from what a view showed. A new view will do."""


class Key(NamedTuple):
    act: int
    lang: str

    @classmethod
    def of(cls, document: Document) -> "Key":
        return cls(act_number(document.id), document.lang)


class Heading(NamedTuple):
    """A stored document without its text."""

    document: Document
    digest: str  # of the text

    @classmethod
    def of(cls, document: Document) -> "Heading":
        return cls(replace(document, text=""), digest_of(document.text))


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@dataclass(frozen=True, kw_only=True)
class Probe:
    """What a query asks of one part: its `limit` nearest entries, and as many by its strongest features."""

    part: Part
    limit: int
    method: Candidates
    rerank: bool  # False where the hierarchy alone ranks
    vector: Array
    hierarchy: Rows
    levels: int
    features: Array  # may be empty
    weights: Array


class View(Protocol):
    """A consistent state of the index."""

    def model(self) -> Model | None:
        """The same object for as long as it is the index's model. None while there are no documents."""

    def counts(self) -> Mapping[str, int]:
        """Documents by language."""

    def attachments(self) -> Mapping[str, str]:
        """The name of each attachment, and a digest of its content."""

    def attachment(self, name: str) -> bytes | None: ...

    def headings(self, acts: Sequence[int]) -> list[Heading]:
        """All editions of these acts."""

    def all_headings(self) -> Iterator[Heading]: ...

    def texts(self, wanted: Sequence[tuple[Key, slice]]) -> list[str]:
        """A slice of each document's text."""

    def documents(self) -> Iterator[Document]: ...

    def sample(self, lang: str, count: int) -> Iterator[Document]:
        """A language's first documents in the order of their digests."""

    def candidates(self, probes: Sequence[Probe], filters: Filters) -> list[list[Entries]]:
        """For each probe, entries of documents that pass the filters, in any number of blocks."""

    def entries(self, wanted: Mapping[Part, Array]) -> dict[Part, Entries]:
        """The entries of these acts. A part that has none is left out.

        After `candidates`, a store may keep to each act's passages that come closest to those probes.
        """


class Change(View, Protocol):
    """A write. Documents are put and deleted first; then the model may be replaced; then entries are put."""

    def put(self, headings: Sequence[Heading], texts: Sequence[str]) -> None:
        """Add or replace documents."""

    def delete(self, headings: Sequence[Heading]) -> None: ...

    def attach(self, name: str, content: bytes | None) -> None:
        """Keep some bytes with the index; None drops them."""

    def reserve_training(self) -> None:
        """Wait for any other writer's training and see its outcome. No other starts before this change ends."""

    def replace_model(self, model: Model | None) -> None: ...

    def pending(self) -> tuple[int, Iterator[Document]]:
        """How many documents need entries, and those documents."""

    def put_entries(self, documents: Sequence[Document], entries: Mapping[Part, Entries]) -> None: ...


class Store(Protocol):
    location: str  # fit to print

    def exists(self) -> bool: ...

    def view(self, whole: bool = True) -> AbstractContextManager[View]:
        """Raises StoreError if there is no index here. Unless `whole`, only its documents need be sound."""

    def change(self, create: bool = False) -> AbstractContextManager[Change]:
        """Takes effect when the block ends without an error. A cluster may keep some whole documents even so."""


@single_threaded_blas()
def read_from(store: Store, answer: Callable[[View], Result], whole: bool = True) -> Result:
    """The answer from a view that stayed true while it was used."""
    for _ in range(READING_ATTEMPTS - 1):
        with suppress(OutdatedViewError), store.view(whole) as view:
            return answer(view)
    with store.view(whole) as view:
        return answer(view)
