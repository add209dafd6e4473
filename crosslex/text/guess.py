"""The language of a text that may be too short for the detector, such as a query of three words."""

import re
from collections.abc import Callable

from crosslex.errors import LanguageError
from crosslex.text.languages import LANGUAGES, detect_language, supported_language
from crosslex.text.lexicon import Lexicon, lexicon

_WORD = re.compile(r"[^\W\d_]{2,}")
_ENOUGH_FOR_THE_DETECTOR = 20  # words
_MOST_CHARACTERS = 2000
_STEM_VOTE, _LEMMA_VOTE = 0.6, 1.0


def guess_language(text: str, familiarity: Callable[[str], float] | None = None) -> str:
    """The detector decides for a long text, and the lexicons vote on a short one.

    `familiarity(lang)`, from 0 to 1, is a caller's own evidence. With it, a text of names or numbers
    alone gets the most familiar language instead of an error.
    """
    words = _WORD.findall(text[:_MOST_CHARACTERS])
    detected = detect_language(text)
    if detected and len(words) >= _ENOUGH_FOR_THE_DETECTOR:
        return supported_language(detected)
    votes = {
        lang: sum(_vote(lexicon(lang), word) for word in words) / max(len(words), 1) for lang in LANGUAGES
    }
    if familiarity:
        votes = {lang: vote + _STEM_VOTE * familiarity(lang) for lang, vote in votes.items()}
    if detected in votes:
        votes[detected] += 0.2
    best = max(votes, key=votes.__getitem__)
    if detected and detected not in votes and votes[best] < 0.8:
        return supported_language(detected)
    if votes[best] < 0.5 and not familiarity:
        raise LanguageError("The language cannot be told from the text; state it with --lang.")
    return best


def _vote(known: Lexicon, word: str) -> float:
    if known.is_stop_word(word) or known.is_lemma(word) or known.is_lemma(word.lower().removesuffix("s")):
        return _LEMMA_VOTE
    return _STEM_VOTE if len(known.synsets(word)) else 0.0
