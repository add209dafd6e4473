"""Trains a refinement, measures it on documents that it has not seen, and stores it if it helps."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import scipy.linalg  # noqa: F401  (it has its own BLAS, which must be loaded to be limited)

from crosslex.arrays import Array
from crosslex.documents import Progress, ignore_progress
from crosslex.entries import act_number
from crosslex.errors import CrosslexError, InputError, StoreError
from crosslex.index import Index
from crosslex.plugins.refine import judging
from crosslex.plugins.refine.concepts import ConceptVectors
from crosslex.plugins.refine.judged import JudgedActs
from crosslex.plugins.refine.measuring import Tally, folds, margin, must_pool
from crosslex.plugins.refine.records import Embedding, Judgement, Recipe, Report
from crosslex.plugins.refine.storage import ATTACHMENT, Refinement, stored, suits
from crosslex.stores.base import View, read_from

FEWEST_JUDGEMENTS, FEWEST_OF_A_LABEL = 30, 5
MOST_DOCUMENTS = 5000  # the work grows with its square
BEYOND_LUCK = 1.5  # margins, which makes three standard errors


def train(
    index: Index,
    new: Iterable[Judgement] = (),
    recipe: Recipe | None = None,
    *,
    vectors: str | os.PathLike[str] | None = None,
    progress: Progress = ignore_progress,
) -> Report:
    """Record the `new` judgements, learn from all, and store the result if it helps. An error changes nothing.

    Without a recipe, that of the stored refinement is repeated. `vectors` is a file of word vectors.
    """
    new = judging.checked(index, new)
    judged = judging.merged(index.attachment(judging.ATTACHMENT), new)
    earlier = stored(index) if recipe is None and vectors is None else None
    recipe = recipe or (earlier.report.recipe if earlier else Recipe())
    if vectors is not None:
        recipe = replace(recipe, embedding=Embedding.words)
    refinement = read_from(
        index.store, lambda view: _refined(view, judged, recipe, earlier, vectors, progress)
    )
    if new:
        judging.record(index, new)
    if refinement.refiner:
        index.attach(ATTACHMENT, lambda _: refinement.packed())
        if not suits(refinement.refiner, index):  # it was retrained meanwhile
            after_training(index)
    return refinement.report


def after_training(index: Index) -> None:
    """Learn the refinement afresh for the index's new model."""
    content = index.attachment(ATTACHMENT)
    if not content or suits((earlier := Refinement.unpacked(content)).refiner, index):
        return
    judged, recipe = judging.judgements(index), earlier.report.recipe
    try:
        renewed = read_from(index.store, lambda view: _refined(view, judged, recipe, earlier))
        cause = "It does not help the new model; judge more pairs."
    except CrosslexError as error:
        renewed, cause = replace(earlier, refiner=None), str(error)
    # Whoever has undone or replaced it meanwhile has the last word.
    index.attach(ATTACHMENT, lambda current: renewed.packed() if current == content else current)
    if earlier.refiner and not renewed.refiner:
        logging.getLogger("crosslex").warning(
            "Search is no longer refined; the judgements are kept. %s", cause
        )


def _usable(view: View, judged: Sequence[Judgement]) -> list[Judgement]:
    """The judgements of acts that are still indexed; past the limit of documents, the latest of them."""
    headings = view.headings([act_number(id) for id in judging.ids_of(judged)])
    editions = Counter(heading.document.id for heading in headings)
    usable, documents = [], 0
    seen: set[str] = set()
    for judgement in reversed(judged):
        unseen = {judgement.a, judgement.b} - seen
        added = sum(editions[id] for id in unseen)
        if editions[judgement.a] and editions[judgement.b] and documents + added <= MOST_DOCUMENTS:
            usable.append(judgement)
            seen |= unseen
            documents += added
    similar = sum(judgement.similar for judgement in usable)
    if len(usable) < FEWEST_JUDGEMENTS:
        raise InputError(
            f"Too few pairs: {len(usable)} of indexed acts are judged, and at least {FEWEST_JUDGEMENTS} are needed; "
            "'crosslex refine --propose 300' suggests more."
        )
    if min(similar, len(usable) - similar) < FEWEST_OF_A_LABEL:
        raise InputError(
            f"{similar:,} pairs are similar and {len(usable) - similar:,} are not; "
            f"judge more, until each label has at least {FEWEST_OF_A_LABEL}."
        )
    return usable[::-1]


def _words(view: View, earlier: Refinement | None, file: str | os.PathLike[str] | None) -> ConceptVectors:
    lang, *others = view.counts()
    if others:
        raise InputError("Word vectors know one language, and the index has several; use --embedding own.")
    if earlier and earlier.words:
        return ConceptVectors(earlier.words.concepts, earlier.words.vectors)
    from crosslex.plugins.refine.words import word_vectors

    return word_vectors(view, lang, file)


def _refined(
    view: View,
    judgements: Sequence[Judgement],
    recipe: Recipe,
    earlier: Refinement | None,
    vectors: str | os.PathLike[str] | None = None,
    progress: Progress = ignore_progress,
) -> Refinement:
    judged = _usable(view, judgements)
    words = _words(view, earlier, vectors) if recipe.embedding == Embedding.words else None
    if not (model := view.model()):
        raise StoreError("The index has no model; run 'crosslex retrain'.")
    acts = JudgedActs(view, model, judged, recipe, words)
    before, after, clusters = _tallies(acts, progress)
    gain = after.figures.correctly_ranked - before.figures.correctly_ranked
    gain_margin = margin(after.right - before.right, after.couples, clusters)
    # Labels that mean nothing would gain half of the time, but would leave the ranking at chance.
    luck = BEYOND_LUCK * margin(after.right, after.couples, clusters)
    beats_chance = after.figures.correctly_ranked > 0.5 + luck
    report = Report(
        before=before.figures,
        after=after.figures,
        margin=gain_margin,
        comparisons=int(after.couples.sum()),
        pooled=must_pool(acts.pairs, acts.similar),
        judgements=len(judged),
        unused=len(judgements) - len(judged),
        stored=gain > (0 if beats_chance else BEYOND_LUCK * gain_margin),
        recipe=recipe,
    )
    return Refinement(report, words, acts.refiner(np.arange(len(judged))) if report.stored else None)


def _tallies(acts: JudgedActs, progress: Progress) -> tuple[Tally, Tally, Array]:
    """The left-out couples before and after, and the reference of each group of them."""
    groups, scores = [], []
    for number, fold in enumerate(folds(acts.pairs, acts.similar), 1):
        both = acts.scores(np.concatenate(fold.tested), acts.refiner(fold.trained))
        scores += np.hsplit(both, np.cumsum([len(group) for group in fold.tested])[:-1])
        groups += fold.tested
        progress("Testing on documents left out", number, None)
    if not groups:
        raise InputError(
            "The pairs share so few acts that none can be left out for a test; judge pairs of other references."
        )
    labelled = [(acts.similar[group], both) for group, both in zip(groups, scores, strict=True)]
    before, after = (Tally.of((similar, both[row]) for similar, both in labelled) for row in (0, 1))
    return before, after, acts.pairs[[group[0] for group in groups], 0]
