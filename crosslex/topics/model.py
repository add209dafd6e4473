"""A trained model: it turns documents into entries, by the route that queries take too."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.entries import Entries, Part, act_number, directions_of
from crosslex.ragged import Rows, bounds_of, row_numbers
from crosslex.settings import ModelName, Settings
from crosslex.text.passages import passage_spans
from crosslex.text.terms import terms_of_each, with_own_number
from crosslex.topics.alignment import ANCHOR_LEVELS, Alignment, anchor_levels, topic_synsets
from crosslex.topics.bags import Batch
from crosslex.topics.geometry import nearest_centres
from crosslex.topics.hierarchy import HASHINGS, Levels, as_rows, top_levels
from crosslex.topics.labels import Labels
from crosslex.topics.space import Space

DENSE_SHARE = 0.5  # of a score; the cosine in concept space has the rest


@dataclass(frozen=True)
class Model:
    settings: Settings
    trained_on: dict[str, int]  # the collection's documents by language, at the time
    lexicons: dict[str, str]  # their versions
    space: Space
    alignment: Alignment
    exponents: dict[str, dict[str, float]]  # by the query's language and the hit's: evens their scores out
    labels: Labels

    @property
    def is_anchored(self) -> bool:
        return self.settings.model == ModelName.anchored

    @property
    def levels(self) -> int:
        return len(ANCHOR_LEVELS) if self.is_anchored else self.settings.levels

    def encode(self, documents: Sequence[Document]) -> dict[Part, Entries]:
        """An entry for each of these documents of one language, and one for each passage of the long ones."""
        lang = documents[0].lang
        spans = [passage_spans(document.text) for document in documents]
        texts = [
            document.text[start:end] if start else f"{document.title}\n{document.text[:end]}"
            for document, own in zip(documents, spans, strict=True)
            for start, end in own
        ]
        pieces, first_pieces = terms_of_each(texts, lang), bounds_of([len(own) for own in spans])
        for first in first_pieces[:-1].tolist():
            pieces[first] = with_own_number(pieces[first])
        batch = Batch(self.space, lang, pieces)
        acts = np.array([act_number(document.id) for document in documents], np.int64)

        bags = batch.bags(batch.bounds[first_pieces])
        vectors, profiles = bags.project()
        hierarchies = self.hierarchies(vectors, batch, batch.bounds[first_pieces])
        whole_spans = np.array([(0, len(document.text)) for document in documents], np.int32)
        entries = {
            Part(lang, False): Entries(
                acts, whole_spans, directions_of(vectors), profiles, bags.features(), hierarchies
            )
        }

        owners = row_numbers(first_pieces)
        if len(rows := np.flatnonzero(np.diff(first_pieces)[owners] > 1)):
            bags = batch.passage_bags(rows)
            vectors, _ = bags.project()
            entries[Part(lang, True)] = Entries(
                acts[owners[rows]],
                np.array([span for own in spans for span in own], np.int32)[rows],
                directions_of(vectors),
                np.zeros((len(rows), 0), np.float32),
                bags.features(),
                # The paper's models hash whole documents only, and in `lda` the lower levels are large.
                self._nearest_anchors(vectors)
                if self.is_anchored
                else top_levels(hierarchies).take(owners[rows]),
            )
        return entries

    def hierarchies(self, vectors: Array, batch: Batch, bounds: Array) -> Rows:
        """The hierarchy of each run of the batch's terms, whose vectors are given."""
        if self.is_anchored:
            return self._nearest_anchors(vectors)
        if batch.lang not in self.alignment.topics:
            return as_rows([] for _ in vectors)
        return as_rows(
            self._hashed(terms, batch.lang) for terms in np.split(batch.running_terms, bounds[1:-1])
        )

    def codes(self, topic: int, lang: str) -> list[int]:
        """What stands for one of a language's topics in a hierarchy."""
        return self.alignment.synsets[lang].row(topic).tolist() if self.alignment.synsets else [topic]

    def synsets(self, topic: int, lang: str) -> list[int]:
        if self.alignment.synsets:
            return self.codes(topic, lang)
        return topic_synsets(
            self.alignment.topics[lang].top_terms[topic, : self.settings.annotating_words], lang
        )

    def topic_levels(self, terms: Array, lang: str) -> Levels:
        """A text's own topics by level, in the paper's models."""
        return HASHINGS[self.settings.hashing](self.alignment.topics[lang].mixture(terms), self.levels)

    def _hashed(self, terms: Array, lang: str) -> Levels:
        levels = self.topic_levels(terms, lang)
        return [[code for topic in topics for code in self.codes(topic, lang)] for topics in levels]

    def _nearest_anchors(self, vectors: Array) -> Rows:
        levels = anchor_levels(len(self.alignment.anchors))
        nearest = nearest_centres(vectors, self.alignment.anchors, len(levels)).astype(np.int32)
        return Rows(
            np.arange(len(vectors) + 1) * len(levels),
            nearest.ravel(),
            levels[None].repeat(len(vectors), 0).ravel(),
        )
