"""The collection as a whole, for browsing: its labels, the acts of a topic, and a sample to draw."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.entries import Entries, Part
from crosslex.options import Candidates, Filters
from crosslex.ragged import Rows, row_sums
from crosslex.searching.hits import TITLE_CHARACTERS, first_line
from crosslex.searching.layout import neighbour_map
from crosslex.stores.attachments import THESAURUS, stored_thesaurus
from crosslex.stores.base import Key, Probe, Store, View, read_from
from crosslex.text.stems import fold
from crosslex.text.terms import terms_of
from crosslex.thesaurus import Thesaurus
from crosslex.topics.hierarchy import as_rows
from crosslex.topics.model import Model

MOST_POINTS = 2000
SURVEYED_DOCUMENTS = 20_000  # for the labels in use
_OPENING_CHARACTERS = 6000

Value = TypeVar("Value")


@dataclass(frozen=True)
class Act:
    id: str
    lang: str
    title: str

    @classmethod
    def of(cls, document: Document) -> "Act":
        return cls(document.id, document.lang, document.title or first_line(document.text))


@dataclass(frozen=True)
class Point:
    act: Act
    topic: int | None  # its main one
    x: float  # from 0 to 1
    y: float


class Overview:
    """Its answers are bounded whatever the size of the index, and remembered until the index changes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._remembered: dict[object, tuple[object, Any]] = {}

    def label_names(self, labels: Iterable[str], lang: str) -> dict[str, str]:
        """A label that no thesaurus names is its own name."""
        thesaurus = self._thesaurus()
        return {label: thesaurus.name(label, lang) or label for label in labels}

    def labels_called(self, name: str) -> list[str]:
        """The labels that a reader may mean: this one itself, and those so named in any language."""
        wanted, names = fold(name.strip()), self._thesaurus().names
        return [name, *(label for label, own in names.items() if wanted in map(fold, own.values()))]

    def labels(self) -> list[str]:
        """The labels in use, the commonest first."""
        return self._recalled(_common_labels, _state)

    def points(self) -> list[Point]:
        """A sample of the documents, placed so that similar ones lie together."""
        return self._recalled(_points, _state)

    def acts_of(self, topic: int, lang: str, count: int) -> list[Act]:
        """The acts most typical of one of `lang`'s topics, each in `lang` if it has that edition."""
        return read_from(
            self._store, lambda view: _titled(view, _typical_acts(view, topic, lang, count), lang)
        )

    def _thesaurus(self) -> Thesaurus:
        return self._recalled(stored_thesaurus, lambda view: view.attachments().get(THESAURUS)) or Thesaurus(
            {}, {}
        )

    def _recalled(self, work: Callable[[View], Value], state_of: Callable[[View], object]) -> Value:
        def answer(view: View) -> Value:
            known, state = self._remembered.get(work), state_of(view)
            if not known or known[0] != state:
                known = self._remembered[work] = state, work(view)
            return known[1]

        return read_from(self._store, answer)


def _state(view: View) -> object:
    """It changes with every write, since one attachment counts the documents written."""
    return id(view.model()), dict(view.counts()), dict(view.attachments())


def _titled(view: View, acts: list[int], lang: str) -> list[Act]:
    editions = sorted((heading.document for heading in view.headings(acts)), key=lambda own: own.lang == lang)
    by_act = {Key.of(edition).act: edition for edition in editions}
    shown = [by_act[act] for act in acts if act in by_act]
    openings = view.texts([(Key.of(edition), slice(TITLE_CHARACTERS)) for edition in shown])
    return [Act.of(replace(edition, text=text)) for edition, text in zip(shown, openings, strict=True)]


def _common_labels(view: View) -> list[str]:
    headings = islice(view.all_headings(), SURVEYED_DOCUMENTS)
    counts = Counter(label for document, _ in headings for label in document.labels)
    return [label for label, _ in counts.most_common()]


def _typical_acts(view: View, topic: int, lang: str, count: int) -> list[int]:
    if not (model := view.model()):
        return []
    hierarchy = as_rows([[model.codes(topic, lang)]])
    centre = (
        model.alignment.anchors[topic] if model.is_anchored else np.zeros(model.space.dimensions, np.float32)
    )
    probes = [
        Probe(
            part=Part(own, False),
            limit=10 * count,
            method=Candidates.postings,
            rerank=False,
            vector=centre,
            hierarchy=hierarchy,
            levels=model.levels,
            features=np.zeros(0, np.int32),
            weights=np.zeros(0, np.float32),
        )
        for own in view.counts()
    ]
    blocks = [block for blocks in view.candidates(probes, Filters()) for block in blocks]
    if not blocks:
        return []
    entries = Entries.join(blocks)
    # At the first level alone, so that the topic is a main one of every act.
    codes = entries.hierarchies
    shares = row_sums(1.0 * (np.isin(codes.ids, hierarchy.ids) & (codes.values == 0)), codes.bounds)
    order = np.lexsort((-(entries.vectors @ centre), -shares))
    return list(dict.fromkeys(entries.acts[order[shares[order] > 0]].tolist()))[:count]


def _points(view: View) -> list[Point]:
    model, total = view.model(), sum(view.counts().values())
    if not model or not total:
        return []
    found = [
        placed
        for lang, count in view.counts().items()
        for placed in _sampled(view, model, lang, max(MOST_POINTS * count // total, 1))
    ]
    acts, topics, vectors = zip(*found, strict=True)
    places = neighbour_map(np.array(vectors), np.random.default_rng(0)).tolist()
    return [Point(act, topic, *place) for act, topic, place in zip(acts, topics, places, strict=True)]


def _sampled(view: View, model: Model, lang: str, count: int) -> Iterator[tuple[Act, int | None, Array]]:
    openings = {
        Key.of(document).act: replace(document, text=document.text[:_OPENING_CHARACTERS])
        for document in view.sample(lang, count)
    }
    for entries in view.entries({Part(lang, False): np.array(list(openings))}).values():
        for row, act in enumerate(entries.acts.tolist()):
            document = openings[act]
            main = _main_topics(model, entries.hierarchies.take(np.array([row])), document.text, lang)
            yield Act.of(document), main[0] if main else None, entries.vectors[row]


def _main_topics(model: Model, hierarchy: Rows, text: str, lang: str) -> Sequence[int]:
    if not model.alignment.synsets:
        return hierarchy.ids[hierarchy.values == 0].tolist()
    # The hierarchies of `lda` hold synsets, which do not tell their topics.
    return model.topic_levels(terms_of(text, lang), lang)[0] if lang in model.alignment.topics else []
