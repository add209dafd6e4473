"""Fitting the three parts: the norm SVM, the weights of the evidence, and the LeNet on top of those."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from crosslex.errors import InputError
from crosslex.plugins.conflicts.evidence import Comparison
from crosslex.plugins.conflicts.linear import Linear
from crosslex.plugins.conflicts.model import Model
from crosslex.plugins.conflicts.neighbours import weigh_terms
from crosslex.plugins.conflicts.norms import Norm, bag_of_words, pick_norms
from crosslex.plugins.conflicts.pairs import distinct_wordings, pairs_within
from crosslex.plugins.conflicts.reading import Reading
from crosslex.plugins.conflicts.training.edits import rewrites
from crosslex.plugins.conflicts.training.labels import KnownConflict, LabelledContract
from crosslex.plugins.conflicts.training.network import Example, train_lenet

_EDIT_WEIGHT = 0.1  # they are many and all near-copies, and would drown the conflicts that people wrote
_MOST_CONFLICTS = 10  # a contract with more has them weighed down, or its author's habits would prevail
_SHORTLIST_LOGIT = -5  # a pair with less evidence teaches the network nothing
_EPOCHS, _RATE = 2, 3e-4


@dataclass(frozen=True)
class TrainingPair:
    example: Example
    evidence: Mapping[str, float]
    known: frozenset[KnownConflict]  # those that this pair is


def fit_norms(sentences: Sequence[tuple[str, bool]]) -> Linear:
    labels = [is_norm for _, is_norm in sentences]
    if len(set(labels)) < 2:
        raise InputError("The sentences need both labels, 'norm' and 'non-norm'; add some of the other kind.")
    return _fit(LinearSVC(C=1, random_state=0), [bag_of_words(sentence) for sentence, _ in sentences], labels)


def training_pairs(contract: LabelledContract, classifier: Linear) -> Iterator[TrainingPair]:
    """The contract's own candidate pairs, harmless unless known to conflict, and some edited norms."""
    norms = list(pick_norms(contract.document, contract.clauses, classifier))
    pairs = pairs_within(norms)
    known_by_pair: dict[int, set[KnownConflict]] = {}
    for known in contract.conflicts:
        likeness = {number: known.likeness(pair.a.text, pair.b.text) for number, pair in enumerate(pairs)}
        # Other pairs that resemble the known one may be harmless or not, so they teach nothing.
        for rank, number in enumerate(sorted(filter(likeness.get, likeness), key=lambda n: -likeness[n])):
            known_by_pair.setdefault(number, set()).update([] if rank else [known])
    share = _MOST_CONFLICTS / max(_MOST_CONFLICTS, sum(map(bool, known_by_pair.values())))
    for number, pair in enumerate(pairs):
        found = frozenset(known_by_pair.get(number, ()))
        if found or number not in known_by_pair:
            example = Example(
                pair.comparison.a.text, pair.comparison.b.text, bool(found), share if found else 1
            )
            yield TrainingPair(example, pair.comparison.evidence(), found)
    yield from _edited_pairs(norms)


def _edited_pairs(norms: list[Norm]) -> Iterator[TrainingPair]:
    readings = [wording.reading for wording in distinct_wordings([norms])]
    texts, random = [reading.text for reading in readings], Random(0)
    edited = [
        (reading, Reading.of(text), conflict)
        for reading in readings
        for text, conflict in rewrites(reading.text, texts, random)
    ]
    weights = weigh_terms([reading.terms for reading in readings] + [copy.terms for _, copy, _ in edited])
    for reading, copy, conflict in edited:
        example = Example(reading.text, copy.text, conflict, _EDIT_WEIGHT)
        yield TrainingPair(example, Comparison(reading, copy, weights).evidence(), frozenset())


def fit_model(norms: Linear, pairs: Sequence[TrainingPair]) -> Model:
    if not any(pair.known for pair in pairs):
        raise InputError(
            "No known conflict was found in the contracts; `a` and `b` must quote their sentences."
        )
    examples = [pair.example for pair in pairs]
    evidence = _fit(
        LogisticRegression(C=5, solver="newton-cholesky"),
        [pair.evidence for pair in pairs],
        [example.conflict for example in examples],
        [example.weight for example in examples],
    )
    weighed = [replace(pair.example, logit=evidence(pair.evidence)) for pair in pairs]
    shortlist = [example for example in weighed if example.logit > _SHORTLIST_LOGIT]
    *_, lenet = islice(train_lenet(shortlist, _RATE), _EPOCHS)
    return Model(norms, evidence, lenet)


def _fit(
    estimator: LinearSVC | LogisticRegression,
    rows: Sequence[Mapping[str, float]],
    labels: Sequence[bool],
    weights: Sequence[float] | None = None,
) -> Linear:
    vectorizer = DictVectorizer()
    features = vectorizer.fit_transform(rows)
    # liblinear takes 32-bit indices only.
    features.indices, features.indptr = features.indices.astype(np.int32), features.indptr.astype(np.int32)
    estimator.fit(features, labels, sample_weight=weights)
    return Linear(
        dict(zip(vectorizer.feature_names_, estimator.coef_[0].tolist(), strict=True)),
        float(estimator.intercept_[0]),
    )
