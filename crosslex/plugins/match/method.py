"""The choices of how to match."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from crosslex.documents import Document
from crosslex.errors import InputError

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


class Matcher(StrEnum):
    terms = "terms"
    tfidf = "tfidf"
    synsets = "synsets"
    word2vec = "word2vec"
    fasttext = "fasttext"
    encoder = "encoder"


class Compare(StrEnum):
    blend = "blend"
    chapter = "chapter"
    sentence = "sentence"


class Average(StrEnum):
    tfidf = "tfidf"
    plain = "plain"


@dataclass(frozen=True, kw_only=True)
class Method:
    """Each field is the option of `crosslex match` with the same name."""

    matcher: str = ""  # when absent, `vectors` implies word2vec, `encoder` itself, and nothing terms
    compare: str = Compare.blend
    nouns: bool = False
    average: str = Average.tfidf
    vectors: "str | os.PathLike[str] | KeyedVectors | None" = None
    corpus: Sequence[Document] = ()
    encoder: str = ""

    def __post_init__(self) -> None:
        loads_vectors = self.vectors is not None
        implied = Matcher.encoder if self.encoder else Matcher.word2vec if loads_vectors else Matcher.terms
        object.__setattr__(self, "matcher", self.matcher or implied)
        for name, choices in ("matcher", Matcher), ("compare", Compare), ("average", Average):
            if (value := getattr(self, name)) not in list(choices):
                raise InputError(f"'{value}' is no choice for {name}; use one of {', '.join(choices)}.")
        if bool(self.encoder) != (self.matcher == Matcher.encoder):
            raise InputError("The encoder matcher, and no other, takes a model's name: --encoder NAME.")
        if not self.uses_word_vectors and (loads_vectors or self.corpus or self.average != Average.tfidf):
            raise InputError("--vectors, --corpus and --average need --matcher word2vec or fasttext.")
        if loads_vectors and self.corpus:
            raise InputError("--vectors loads word vectors and --corpus trains them; give only one.")

    @property
    def uses_word_vectors(self) -> bool:
        return self.matcher in (Matcher.word2vec, Matcher.fasttext)
