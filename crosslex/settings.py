"""How a model is trained. An index keeps its settings, so that retraining repeats them."""

from dataclasses import dataclass
from enum import StrEnum

from crosslex.errors import InputError

MOST_LEVELS = 100  # a level is stored in a byte


class ModelName(StrEnum):
    anchored = "anchored"
    lda = "lda"
    labeled_lda = "labeled-lda"


class Hashing(StrEnum):
    threshold = "threshold"
    centroid = "centroid"
    density = "density"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """None leaves a size to be fitted to the collection."""

    model: str = ModelName.anchored
    topics: int | None = None
    sweeps: int | None = None
    sample: int | None = None  # documents a language that the topics are trained on
    alpha: float = 0.1
    beta: float = 0.01
    min_df: float = 0.005  # shares of the documents
    max_df: float = 0.9
    seed: int = 0
    # For the paper's models alone.
    opening: int | None = None  # terms of each document that the topics are trained on
    top_words: int | None = None
    hashing: str = Hashing.density
    levels: int = 3
    filter_synsets: bool = True

    def __post_init__(self) -> None:
        for name, choices in ("model", ModelName), ("hashing", Hashing):
            if (value := getattr(self, name)) not in list(choices):
                raise InputError(f"There is no {name} '{value}'; choose from {', '.join(choices)}.")
        for name in "topics", "sweeps", "sample", "alpha", "beta", "opening", "top_words", "levels":
            if (value := getattr(self, name)) is not None and not 0 < value < 2**31:
                raise InputError(f"The setting '{name}' must be above 0 and below 2^31, but is {value}.")
        if self.levels > MOST_LEVELS:
            raise InputError(f"A hierarchy has at most {MOST_LEVELS} levels, not {self.levels}.")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be from 0 to below 2^31, but is {self.seed}.")
        if not 0 <= self.min_df < self.max_df <= 1:
            raise InputError("min_df and max_df are shares of the documents: 0 <= min_df < max_df <= 1.")

    @property
    def annotating_words(self) -> int:
        """How many of a topic's words give it synsets. In `lda` they alone join the languages."""
        return self.top_words or (20 if self.model == ModelName.lda else 5)
