"""Trains a model: the concept space, then the topics that the settings ask for, then the calibration."""

import math
from collections.abc import Sequence

import numpy as np
import scipy.linalg  # noqa: F401  (it has its own BLAS, which must be loaded to be limited)

from crosslex.documents import Progress
from crosslex.errors import InputError
from crosslex.settings import Settings
from crosslex.text.lexicon import lexicon
from crosslex.thesaurus import Thesaurus
from crosslex.threads import single_threaded_blas
from crosslex.topics.alignment import MODELS, Training
from crosslex.topics.gibbs import Plan, Topics, train_topics
from crosslex.topics.learning import Learned, learn_space
from crosslex.topics.model import DENSE_SHARE, Model
from crosslex.topics.sample import Sample

FEWEST_TO_CALIBRATE = 50
CALIBRATION_HITS = 10
# Past this, the gap is not one of language: the two collections are about different things.
LARGEST_EXPONENT = 1.4


@single_threaded_blas()
def train(
    samples: Sequence[Sample],
    counts: dict[str, int],
    settings: Settings,
    thesaurus: Thesaurus | None,
    progress: Progress,
) -> Model:
    def train_language(plan: Plan) -> Topics:
        stage = f"Training topics ({plan.sample.lang})"
        return train_topics(plan, settings, lambda done: progress(stage, done, plan.sweeps))

    def train_languages(plans: list[Plan]) -> dict[str, Topics]:
        """In turn: tomotopy holds the interpreter's lock, so threads would gain nothing."""
        return {plan.sample.lang: train_language(plan) for plan in plans}

    if not any(len(terms) for sample in samples for terms in sample.terms):
        raise InputError("The documents hold nothing but stop words and signs, so there is nothing to index.")
    random = np.random.default_rng(settings.seed)
    progress("Learning concepts", 0, 1)
    learned = learn_space(samples, thesaurus, random)
    progress("Learning concepts", 1, 1)
    training = Training(samples, learned, sum(counts.values()), settings, thesaurus, random, train_languages)
    lexicons = {lang: lexicon(lang).version for lang in counts}
    alignment = MODELS[settings.model](training)
    return Model(settings, counts, lexicons, learned.space, alignment, _exponents(learned), learned.labels)


def _exponents(learned: Learned) -> dict[str, dict[str, float]]:
    """For each two languages, the power that brings the mean top-ten score level with the best foreign one.

    Texts of one language share more than their meaning, so their scores run higher. A power keeps 1 at 1,
    so a document stays its own best match.
    """
    rows = {
        lang: span for lang, span in learned.rows.items() if span.stop - span.start >= FEWEST_TO_CALIBRATE
    }
    if len(rows) < 2:
        return {}
    fewest = min(span.stop - span.start for span in rows.values())

    def typical_score(queries: slice, hits: slice) -> float:
        hits = slice(hits.start, hits.start + fewest)  # a larger pool has better hits by right
        dense = learned.vectors[queries] @ learned.vectors[hits].T
        scores = DENSE_SHARE * dense + (1 - DENSE_SHARE) * learned.cosines[queries, hits]
        # The best is left out: in the query's own language it is the query, and elsewhere may be its translation.
        return float(np.sort(scores, axis=1)[:, -CALIBRATION_HITS - 1 : -1].mean().clip(0.01, 0.99))

    exponents = {}
    for lang, queries in rows.items():
        logs = {other: math.log(typical_score(queries, hits)) for other, hits in rows.items()}
        foreign = max(log for other, log in logs.items() if other != lang)
        exponents[lang] = {
            other: float(np.clip(foreign / log, 1 / LARGEST_EXPONENT, LARGEST_EXPONENT))
            for other, log in logs.items()
        }
    return exponents
