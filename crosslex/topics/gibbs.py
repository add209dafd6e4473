"""One language's topics: trained by tomotopy, stored as plain arrays, and inferred without it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import find, largest
from crosslex.settings import Settings
from crosslex.text.terms import FAMILY_SHIFT, NAME
from crosslex.topics.geometry import best_columns
from crosslex.topics.sample import Sample

LATENT_TOPICS = 2  # in a labelled model, these take the boilerplate
MOST_WORDS = 10_000
SHOWN_WORDS = 10
FOLD_IN_ROUNDS = 20
LEAST_DRAWN = 0.1  # terms; a topic that accounts for less of a text is not in it
_CHARACTERS_A_TERM = 40  # generous: how far into a text its first n terms may reach


@dataclass(frozen=True)
class Topics:
    terms: Array  # in order
    likelihoods: Array  # p(term | topic): a row a term; a column a topic, the latent ones last
    top_terms: Array  # a row a topic that is not latent: its best terms, then zeros
    words: list[list[str]]  # the spellings of the first few
    alpha: float

    def mixture(self, terms: Array) -> Array:
        """The share of each topic in a text, folded in by expectation-maximisation. Latent ones are left out.

        So is the prior, which would lift every topic of a short text into its hierarchy.
        """
        distinct, counts = np.unique(terms, return_counts=True)
        rows = find(self.terms, distinct)
        likelihoods, counts = self.likelihoods[rows[rows >= 0]], counts[rows >= 0].astype(np.float32)
        weights: Array = np.ones(self.likelihoods.shape[1], np.float32)
        for _ in range(FOLD_IN_ROUNDS):
            drawn = weights * ((counts / (likelihoods @ weights)) @ likelihoods)
            weights = drawn + np.float32(self.alpha)
        shown = drawn[: len(self.words)].astype(np.float64)
        shown[shown < LEAST_DRAWN] = 0
        return shown / (shown.sum() or 1)


@dataclass(frozen=True)
class Plan:
    """What a model asks of the sampler for one language."""

    sample: Sample
    documents: int  # from the head of the sample
    terms_a_document: int
    topics: int
    sweeps: int
    labels: Sequence[Sequence[int]] | None = None  # the topics allowed in each document; None for plain LDA
    keeps: Callable[[Array], Array] | None = None  # a mask of the terms that may be used


def train_topics(plan: Plan, settings: Settings, swept: Callable[[int], None]) -> Topics:
    import tomotopy

    texts = [terms[: plan.terms_a_document] for terms in plan.sample.terms[: plan.documents]]
    terms = _usable_terms(texts, plan, settings)
    priors = {"alpha": settings.alpha, "eta": settings.beta, "seed": settings.seed}
    if plan.labels is None:
        sampler = tomotopy.LDAModel(k=plan.topics, **priors)
    else:
        sampler = tomotopy.PLDAModel(latent_topics=LATENT_TOPICS, **priors)
    sampler.optim_interval = 0
    names = np.arange(len(terms)).astype(str).astype(object)
    for row, text in enumerate(texts):
        places = find(terms, text)
        words = names[places[places >= 0]].tolist()
        if words and plan.labels is None:
            sampler.add_doc(words)
        elif words and plan.labels and plan.labels[row]:
            sampler.add_doc(words, labels=[str(label) for label in plan.labels[row]])

    latent = 0 if plan.labels is None else LATENT_TOPICS
    counts = np.zeros((len(terms), plan.topics + latent), np.float32)
    if len(sampler.docs):
        # One worker: with more, the same seed gives different models.
        sampler.train(plan.sweeps, workers=1, callback=lambda _, done, total: swept(done))
        rows = np.array(list(sampler.used_vocabs), int)
        labelled = range(plan.topics) if plan.labels is None else map(int, sampler.topic_label_dict)
        for topic, column in enumerate([*labelled, *range(plan.topics, plan.topics + latent)]):
            counts[rows, column] = np.round(
                sampler.get_topic_word_dist(topic, normalize=False) - settings.beta
            )
    return _described(terms, counts, plan, settings)


def _usable_terms(texts: list[Array], plan: Plan, settings: Settings) -> Array:
    terms, frequencies = np.unique(np.concatenate([np.unique(text) for text in texts]), return_counts=True)
    usable = (terms >> FAMILY_SHIFT > NAME) & (frequencies >= settings.min_df * len(texts))
    usable &= frequencies <= max(settings.max_df * len(texts), 3)
    if plan.keeps:
        usable &= plan.keeps(terms)
    return np.sort(terms[usable][largest(frequencies[usable], MOST_WORDS)])


def _described(terms: Array, counts: Array, plan: Plan, settings: Settings) -> Topics:
    smoothed = counts + np.float32(settings.beta)
    likelihoods = smoothed / smoothed.sum(axis=0)
    # A topic that this language never used would otherwise draw all of its rare words.
    likelihoods[:, counts.sum(axis=0) == 0] = likelihoods.min(initial=1)
    top_terms = np.zeros((plan.topics, max(SHOWN_WORDS, settings.annotating_words)), np.int64)
    if len(terms):
        # A word describes a topic if it is frequent there, and more so than elsewhere.
        relevance = (counts * np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))).T[: plan.topics]
        best = best_columns(relevance, top_terms.shape[1])
        top_terms[:, : best.shape[1]] = np.where(
            np.take_along_axis(relevance, best, axis=1) > 0, terms[best], 0
        )
    shown = top_terms[:, :SHOWN_WORDS]
    wanted = set(shown[shown > 0].tolist())
    spellings = plan.sample.spellings(wanted, plan.terms_a_document * _CHARACTERS_A_TERM)
    words = [[spellings[term] for term in row if term in spellings] for row in shown.tolist()]
    return Topics(terms, likelihoods, top_terms, words, settings.alpha)
