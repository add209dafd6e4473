"""The three models. They differ only in how topics come to mean the same thing in every language."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from crosslex.arrays import Array
from crosslex.errors import InputError
from crosslex.ragged import Table, bounds_of, row_sums
from crosslex.settings import ModelName, Settings
from crosslex.text.lexicon import lexicon, part_of_speech
from crosslex.text.terms import SPELLING_MASK
from crosslex.thesaurus import Thesaurus
from crosslex.topics.geometry import cluster, spread_out
from crosslex.topics.gibbs import Plan, Topics
from crosslex.topics.sample import Sample

if TYPE_CHECKING:
    from crosslex.topics.learning import Learned

ANCHOR_LEVELS = (1, 4, 12)
MOST_ANCHORS = 512
PAPER_TOPICS = 500


@dataclass(frozen=True)
class Alignment:
    """The topics of each language, and the codes that they have in a hierarchy."""

    topics: dict[str, Topics]
    anchors: Array = field(
        default_factory=lambda: np.zeros((0, 0), np.float32)
    )  # `anchored`: a topic's centre
    labels: list[str] = field(default_factory=list)  # `labeled-lda`: a topic's label
    synsets: dict[str, Table] = field(default_factory=dict)  # `lda`: a topic's codes, by language


@dataclass(frozen=True)
class Training:
    """What a model has to work with."""

    samples: Sequence[Sample]
    learned: "Learned"
    documents: int  # in the whole collection
    settings: Settings
    thesaurus: Thesaurus | None
    random: np.random.Generator
    train: Callable[[list[Plan]], dict[str, Topics]]


@cache
def anchor_levels(anchors: int) -> Array:
    """The level of a text's nearest anchor, of the next, and so on. Few anchors make smaller levels."""
    sizes = np.minimum(ANCHOR_LEVELS, [1, -(-anchors // 6), -(-anchors // 3)])
    return np.searchsorted(sizes, np.arange(sizes[-1]), side="right").astype(np.int8)


def anchored(training: Training) -> Alignment:
    """Clusters of all documents in concept space serve as labels that no one had to give."""
    settings, vectors = training.settings, training.learned.vectors
    count = settings.topics or min(
        MOST_ANCHORS, round(3 * training.documents**0.5), max(len(vectors) // 8, 3)
    )
    anchors = cluster(vectors, spread_out(vectors, count, training.random), 15)
    plans, most = [], settings.sample or 4 * len(anchors) + 100
    for sample in training.samples:
        closeness = vectors[training.learned.rows[sample.lang]][:most] @ anchors.T
        # A document's labels are its nearest anchors, and any that it is the best of its language to describe.
        is_near = closeness >= closeness.max(axis=1, keepdims=True) - 0.15
        is_near |= closeness >= np.maximum(closeness.max(axis=0) - 0.1, 0.5)
        labels = [np.flatnonzero(row).tolist() for row in is_near]
        plans.append(Plan(sample, len(labels), 200, len(anchors), settings.sweeps or 15, labels))
    return Alignment(training.train(plans), anchors=anchors)


def lda(training: Training) -> Alignment:
    """The paper, unsupervised: each language has its own topics, known by the synsets of their top words."""
    settings = training.settings
    plans = [
        _paper_plan(
            sample, settings, settings.topics or int(np.clip(3 * len(sample) ** 0.5, 2, PAPER_TOPICS))
        )
        for sample in training.samples
    ]
    topics = training.train(plans)
    senses = {
        lang: [
            [topic_synsets(term, lang) for term in row[: settings.annotating_words, None]]
            for row in own.top_terms
        ]
        for lang, own in topics.items()
    }
    synsets = {lang: [set().union(*words) for words in rows] for lang, rows in senses.items()}
    if settings.filter_synsets and len(synsets) > 1:
        languages = Counter(synset for rows in synsets.values() for synset in set().union(*rows))
        synsets = {
            lang: [_representative(words, languages) for words in rows] for lang, rows in senses.items()
        }
    return Alignment(topics, synsets={lang: _as_table(rows) for lang, rows in synsets.items()})


def labeled_lda(training: Training) -> Alignment:
    """The paper, supervised: one topic a label, or a thesaurus root."""
    settings, thesaurus = training.settings, training.thesaurus
    labels = {
        sample.lang: [
            thesaurus.roots_of(own) if thesaurus else own for own in sample.labels[: settings.sample]
        ]
        for sample in training.samples
    }
    for lang, rows in labels.items():
        if not any(rows):
            raise InputError(
                f"labeled-lda needs labelled documents in each language, and '{lang}' has none; use --model anchored."
            )
    uses = Counter(label for rows in labels.values() for own in rows for label in own)
    names = sorted(sorted(uses), key=lambda label: -uses[label])[: settings.topics or PAPER_TOPICS]
    numbers = {label: number for number, label in enumerate(names)}
    plans = []
    for sample in training.samples:
        allowed = [
            sorted({numbers[label] for label in own if label in numbers}) for own in labels[sample.lang]
        ]
        plans.append(_paper_plan(sample, settings, len(names), allowed))
    return Alignment(training.train(plans), labels=names)


MODELS: dict[str, Callable[[Training], Alignment]] = {
    ModelName.anchored: anchored,
    ModelName.lda: lda,
    ModelName.labeled_lda: labeled_lda,
}


def topic_synsets(terms: Array, lang: str) -> list[int]:
    """All senses of these words, the first word's first."""
    senses = lexicon(lang).senses
    return list(dict.fromkeys(senses.ids[senses.locate(terms & SPELLING_MASK)[1]].tolist()))


def _paper_plan(
    sample: Sample, settings: Settings, topics: int, labels: list[list[int]] | None = None
) -> Plan:
    def is_no_adverb(terms: Array) -> Array:
        """WordNet stands in for a tagger: a word that it knows only as an adverb is dropped."""
        senses = lexicon(sample.lang).senses
        counts, positions = senses.locate(terms & SPELLING_MASK)
        others = np.array([part_of_speech(synset) != "r" for synset in senses.ids[positions].tolist()], int)
        return (counts == 0) | (row_sums(others, bounds_of(counts)) > 0)

    documents = min(len(sample), settings.sample or len(sample))
    return Plan(
        sample, documents, settings.opening or 600, topics, settings.sweeps or 300, labels, is_no_adverb
    )


def _representative(words: list[list[int]], languages: Counter[int]) -> set[int]:
    """One sense of each word: that which most languages have in their topics, provided another one has it.

    The other senses can only dilute a match, and let a word with forty of them outweigh the rest of its topic.
    """
    best = {min(senses, key=lambda synset: (-languages[synset], synset)) for senses in words if senses}
    return {synset for synset in best if languages[synset] > 1} or best


def _as_table(rows: list[set[int]]) -> Table:
    pairs = [(topic, synset) for topic, row in enumerate(rows) for synset in sorted(row)]
    return Table.of_pairs(*np.array(pairs, np.int32).reshape(-1, 2).T)
