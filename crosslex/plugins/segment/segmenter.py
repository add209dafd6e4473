"""Surface networks judge every candidate, and the language models review the uncertain ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from crosslex.plugins.segment import storage
from crosslex.plugins.segment.classifiers import Reviewer, Surface
from crosslex.plugins.segment.language_model import LanguageModel
from crosslex.text.languages import detect_language, language_code

Span = tuple[int, int]


@dataclass(frozen=True)
class Segmenter:
    surface: Surface
    language_model: LanguageModel
    reviewer: Reviewer
    doubt: float = 0.5  # the reviewer is asked where the surface's log odds lie nearer to 0 than this
    weight: float = 0.5  # of the reviewer's log odds, added to the surface's

    @classmethod
    def load(cls, path: str | Path = storage.SHIPPED) -> "Segmenter":
        surface, reviewer = storage.load(path, "surface", Surface), storage.load(path, "review", Reviewer)
        return cls(surface, LanguageModel.load(path), reviewer)

    def save(self, path: str | Path) -> None:
        storage.save(
            path,
            surface=self.surface.arrays,
            language=self.language_model.arrays,
            review=self.reviewer.arrays,
        )

    def spans(self, text: str, lang: str | None = None, *, items: bool = False) -> Iterator[Span]:
        """Each sentence's start and end. Only white space lies outside them."""
        code = language_code(lang) if lang else detect_language(text)
        start, last = len(text) - len(text.lstrip()), len(text.rstrip())
        for found in self.surface.candidates(text, code if code and code in self.surface.languages else ""):
            logits = self.surface.logits(found)
            if len(unsure := np.flatnonzero(np.abs(logits) < self.doubt)):
                embeddings = self.language_model.embed(text, [found[index].end for index in unsure])
                logits[unsure] += self.weight * self.reviewer.logits(embeddings)
            for candidate, logit in zip(found, logits.tolist(), strict=True):
                if logit > 0 or (items and candidate.opens_item):
                    yield start, candidate.end
                    start = candidate.start
        if start < last:
            yield start, last
