"""What the index answers with."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from crosslex.documents import Skipped


@dataclass(frozen=True, kw_only=True)
class Topic:
    number: int
    label: str  # in `labeled-lda`, the label that it stands for
    name: str  # that label's name, when a thesaurus is known
    words: dict[str, tuple[str, ...]]  # by language; a topic of `lda` has one language
    synsets: tuple[str, ...]
    level: int | None = None  # in a hierarchy: 0 is the most relevant


@dataclass(frozen=True)
class Concept:
    query_word: str
    hit_word: str
    synset: str | None  # None where spelling or the collection's own usage links the two
    share: float  # of the cosine in concept space


@dataclass(frozen=True)
class Explanation:
    topics: tuple[Topic, ...]
    concepts: tuple[Concept, ...]
    citations: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Hit:
    id: str
    lang: str
    title: str
    source: str
    score: float
    editions: tuple[str, ...]  # the act's other languages
    passage: str
    explanation: Explanation | None = None
    date: str = ""
    url: str = ""
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    """The outcome of one query in a batch."""

    query: str
    hits: tuple[Hit, ...]
    error: str | None = None

    def record(self) -> dict[str, Any]:
        """As `--format jsonl` prints it."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def trec_lines(self, run: str, offset: int = 0) -> Iterator[str]:
        for rank, hit in enumerate(self.hits, offset + 1):
            yield f"{trec_name(self.query)} Q0 {trec_name(hit.id)} {rank} {hit.score} {run}"


def trec_name(id: str) -> str:
    """TREC files are split at white space."""
    return "_".join(id.split())


@dataclass(frozen=True)
class Suggestion:
    label: str
    name: str
    score: float  # the share of the text's labelled neighbours that have it, weighted by closeness


@dataclass(frozen=True, kw_only=True)
class Info:
    location: str
    format: int
    model: str
    documents: int
    languages: dict[str, int]
    topics: int
    trained_on: int  # documents in the collection when the model was trained
    lexicons: dict[str, str]
    thesaurus: bool
    plugins: tuple[str, ...]  # those that keep something with the index


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What adding documents did."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    pruned: int = 0
    retrained: bool = False
    skipped: tuple[Skipped, ...] = ()
