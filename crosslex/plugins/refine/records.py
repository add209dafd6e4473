"""What refinement takes and gives."""

from dataclasses import dataclass
from enum import StrEnum

from crosslex.errors import InputError

MOST_LAYERS = 4


class Embedding(StrEnum):
    own = "own"
    words = "words"


@dataclass(frozen=True)
class Judgement:
    """Whether the candidate `b` is similar to the reference `a`. Both are ids of acts."""

    a: str
    b: str
    similar: bool

    @property
    def label(self) -> str:
        return "similar" if self.similar else "not-similar"


@dataclass(frozen=True)
class Proposal:
    """A pair worth judging, with the opening of each text."""

    a: str
    b: str
    score: float
    a_text: str
    b_text: str


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How the network is built. The index keeps it, so that retraining repeats it."""

    embedding: str = Embedding.own
    dimensions: int | None = None  # None keeps those of the embedding
    layers: int = 1

    def __post_init__(self) -> None:
        if self.embedding not in list(Embedding):
            raise InputError(f"There is no embedding '{self.embedding}'; choose from {', '.join(Embedding)}.")
        if self.dimensions is not None and self.dimensions < 2:
            raise InputError(f"A cosine needs at least 2 dimensions, not {self.dimensions}.")
        if not 1 <= self.layers <= MOST_LAYERS:
            raise InputError(f"The network takes 1 to {MOST_LAYERS} layers, not {self.layers}.")


@dataclass(frozen=True)
class Figures:
    correctly_ranked: float  # the share of (similar, not similar) couples of one reference in the right order
    gap: float  # a reference's lowest similar score minus its highest not-similar one, on average


@dataclass(frozen=True, kw_only=True)
class Report:
    """How `search` scores pairs whose documents were left out of training, without and with refinement."""

    before: Figures
    after: Figures
    margin: float  # the gain in `correctly_ranked` is known to within this, at about 95%
    comparisons: int  # of a similar pair with a not-similar one, over all folds
    pooled: bool  # too few references had both labels, so couples were formed across references
    judgements: int  # those learned from
    unused: int  # of removed documents, or past the limit
    stored: bool
    recipe: Recipe


def check_format(version: int, readable: int) -> None:
    if version > readable:
        raise InputError(f"The index keeps its refinement in the newer format {version}; upgrade crosslex.")
