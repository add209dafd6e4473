"""Rank the whole pool for every clause."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.match import explaining
from crosslex.plugins.match.method import Method
from crosslex.plugins.match.pool import Pool, Shelf, completed
from crosslex.plugins.match.results import WORD, Hit, Match
from crosslex.plugins.match.scoring import MOST_CELLS
from crosslex.plugins.match.texts import Fragment

_DIGITS = 4


@dataclass(frozen=True)
class Scored:
    """A clause's scores against all chapters, shelf after shelf."""

    position: int
    clause: Document
    fragment: Fragment  # as compared
    shelves: Sequence[Shelf]
    places: Sequence[tuple[int, int]]  # each chapter's shelf, and its place there
    chapters: Array
    sentences: Sequence[Array]  # of each shelf


def match(
    clauses: Iterable[Document],
    chapters: Iterable[Document],
    k: int = 5,
    *,
    method: Method | None = None,
    explain: bool = False,
) -> list[Match]:
    """The `k` best chapters for each clause, in order. `split` makes both from whole documents."""
    if k < 1:
        raise InputError(f"k must be at least 1, but is {k}.")
    pool, clauses = prepare(clauses, chapters, method)
    matches = {scored.position: _match(scored, pool, k, explain) for scored in score_all(pool, clauses)}
    return [matches[position] for position in range(len(clauses))]


def prepare(
    clauses: Iterable[Document], chapters: Iterable[Document], method: Method | None
) -> tuple[Pool, list[Document]]:
    clauses = list(clauses)
    chapters = completed(list(chapters), clauses)
    if not (clauses := completed(clauses, chapters)):
        raise InputError("There is no clause to match; give a contract that holds text.")
    return Pool(chapters, clauses, method or Method()), clauses


def score_all(pool: Pool, clauses: Sequence[Document]) -> Iterator[Scored]:
    """Language by language, and in blocks that bound the memory."""
    for lang in dict.fromkeys(clause.lang for clause in clauses):
        shelves = pool.shelves(lang)
        places = [(number, at) for number, shelf in enumerate(shelves) for at in range(len(shelf.chapters))]
        positions = [position for position, clause in enumerate(clauses) if clause.lang == lang]
        step = max(MOST_CELLS // 4 // sum(len(shelf.scorer.pool.common) for shelf in shelves), 1)
        for block in (positions[at : at + step] for at in range(0, len(positions), step)):
            fragments = [pool.compared(Fragment.of(clauses[position]), lang) for position in block]
            scorers = [shelf.scorer for shelf in shelves]
            scores = [scorer.score(scorer.embed(fragments, lang), scorer.pool) for scorer in scorers]
            chapters = np.hstack([part.chapters for part in scores])
            for row, position in enumerate(block):
                sentences = [part.sentences[row] for part in scores]
                clause = clauses[position]
                yield Scored(position, clause, fragments[row], shelves, places, chapters[row], sentences)


def _match(scored: Scored, pool: Pool, k: int, explain: bool) -> Match:
    if not WORD.search(f"{scored.clause.title} {scored.clause.text}"):
        return Match(scored.clause, (), "It has no words to match.")
    scores = scored.chapters.round(_DIGITS)
    best = np.argsort(-scored.chapters, kind="stable")[:k]
    return Match(
        scored.clause, tuple(_hit(scored, at, scores[at], pool, explain) for at in best if scores[at] > 0)
    )


def _hit(scored: Scored, place: int, score: float, pool: Pool, explain: bool) -> Hit:
    number, at = scored.places[place]
    shelf = scored.shelves[number]
    chapter, fragment = shelf.chapters[at], shelf.fragments[at]
    start, end = shelf.scorer.pool.texts.bounds[at : at + 2]
    explanation = None
    if explain:
        compared = pool.compared(fragment, chapter.lang)
        explanation = explaining.explain(shelf.scorer, scored.fragment, scored.clause.lang, compared)
    return Hit(
        id=chapter.id,
        lang=chapter.lang,
        title=chapter.title,
        source=chapter.source,
        score=float(score),
        editions=tuple(lang for lang in pool.editions[chapter.id] if lang != chapter.lang),
        passage=fragment.sentences[scored.sentences[number][start:end].argmax()],
        explanation=explanation,
        text=chapter.text,
    )
