"""Why a chapter matches a clause: how far the score falls when a word is left out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from crosslex.arrays import Array
from crosslex.plugins.match.results import WORD, Contribution, Side
from crosslex.plugins.match.scoring import Scorer
from crosslex.plugins.match.texts import Fragment

MOST_WORDS = 30  # tried on each side: those that alone are most like the other side
_DIGITS = 4


def explain(scorer: Scorer, clause: Fragment, lang: str, chapter: Fragment) -> tuple[Contribution, ...]:
    """Score again without each word, in all its places on one side. The pool's weights stay as they are."""
    pool_lang = scorer.pool.texts.lang
    whole_clause, whole_chapter = scorer.embed([clause], lang), scorer.embed([chapter], pool_lang)

    def as_clauses(variants: Sequence[Fragment]) -> Array:
        return scorer.score(scorer.embed(variants, lang), whole_chapter).chapters[:, 0]

    def as_chapters(variants: Sequence[Fragment]) -> Array:
        return scorer.score(whole_clause, scorer.embed(variants, pool_lang)).chapters[0]

    found = chain(
        _contributions(clause, "clause", as_clauses), _contributions(chapter, "chapter", as_chapters)
    )
    return tuple(sorted((item for item in found if item.contribution), key=lambda item: -item.contribution))


def _contributions(
    fragment: Fragment, side: Side, score: Callable[[Sequence[Fragment]], Array]
) -> Iterator[Contribution]:
    strings = fragment.title, *fragment.sentences
    spellings: dict[str, str] = {}
    places: dict[str, set[int]] = {}
    for at, text in enumerate(strings):
        for spelling in WORD.findall(text):
            spellings[spelling.lower()] = spelling
            places.setdefault(spelling.lower(), set()).add(at)
    words = list(spellings)
    if len(words) > MOST_WORDS:
        alone = score([Fragment("", (spelling,)) for spelling in spellings.values()])
        words = [words[at] for at in np.argsort(-alone, kind="stable")[:MOST_WORDS]]
    full, *reduced = score([fragment, *(_without(word, strings, places[word]) for word in words)])
    for word, rest in zip(words, reduced, strict=True):
        yield Contribution(spellings[word], side, round(float(full - rest), _DIGITS))


def _without(word: str, strings: Sequence[str], places: set[int]) -> Fragment:
    title, *sentences = (
        WORD.sub(lambda found: "" if found[0].lower() == word else found[0], text) if at in places else text
        for at, text in enumerate(strings)
    )
    return Fragment(title, tuple(sentences))
