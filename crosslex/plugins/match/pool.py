"""The chapters, ready to be compared with clauses in any language."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.match import features
from crosslex.plugins.match.method import Average, Matcher, Method
from crosslex.plugins.match.scoring import Scorer
from crosslex.plugins.match.spaces import FeatureSpace, JoinedSpace, Space, TranslatedSpace
from crosslex.plugins.match.texts import Fragment, Texts
from crosslex.text.guess import guess_language
from crosslex.text.languages import LANGUAGES, detect_language, language_code

_DAMPING = 0.5


@dataclass(frozen=True)
class Shelf:
    """The chapters in one language."""

    chapters: Sequence[Document]
    fragments: Sequence[Fragment]  # as written
    scorer: Scorer


class Pool:
    def __init__(self, chapters: Sequence[Document], clauses: Sequence[Document], method: Method) -> None:
        if not chapters:
            raise InputError("There is no chapter to match against; give a commentary that holds text.")
        self._chapters, self._method = chapters, method
        self._space = _space_maker(method, [*chapters, *clauses])
        self._fragment = cache(lambda at: Fragment.of(chapters[at]))
        self.editions: dict[str, list[str]] = defaultdict(list)
        for id, lang in dict.fromkeys((chapter.id, chapter.lang) for chapter in chapters):
            self.editions[id].append(lang)

    def shelves(self, lang: str) -> list[Shelf]:
        """Each chapter once: in `lang` where that edition exists, else in its first supported language."""
        chosen = {
            id: min(langs, key=lambda other: (other != lang, other not in LANGUAGES))
            for id, langs in self.editions.items()
        }
        places = defaultdict(list)
        for at, chapter in enumerate(self._chapters):
            if chapter.lang == chosen[chapter.id]:
                places[chapter.lang].append(at)
        return [self._shelf(own, pool_lang, lang) for pool_lang, own in places.items()]

    def compared(self, fragment: Fragment, lang: str) -> Fragment:
        """As much of the fragment as the method looks at."""
        return fragment.nouns(lang) if self._method.nouns else fragment

    def _shelf(self, places: list[int], pool_lang: str, lang: str) -> Shelf:
        method, fragments = self._method, list(map(self._fragment, places))
        if lang != pool_lang and not _translates(method, {lang, pool_lang}):
            logging.getLogger("crosslex").warning(
                "The %s matcher cannot translate from '%s' to '%s', so only similar spellings match.",
                *(method.matcher, lang, pool_lang),
            )
        texts = Texts([self.compared(fragment, pool_lang) for fragment in fragments], pool_lang)
        damping = _DAMPING if method.matcher == Matcher.terms else 0
        scorer = Scorer(self._space(texts, lang), texts, method.compare, damping)
        return Shelf([self._chapters[at] for at in places], fragments, scorer)


def completed(documents: Sequence[Document], others: Sequence[Document]) -> list[Document]:
    """Each with an id, a language and, where a row has a `heading`, that as its title."""
    stated = [document.lang or detect_language(document.text) or "" for document in documents]
    usual = Counter(filter(None, stated)) or Counter(other.lang for other in others if other.lang)
    return [
        replace(
            document,
            id=document.id or str(number),
            lang=language_code(lang) or _likeliest_language(document.text, usual),
            title=document.title or str(document.metadata.get("heading", "")),
        )
        for number, (document, lang) in enumerate(zip(documents, stated, strict=True), 1)
    ]


def _likeliest_language(text: str, usual: Counter[str]) -> str:
    """For a text too short to detect, its words and its neighbours decide."""
    commonest = max(usual, key=usual.__getitem__, default="en")
    if commonest not in LANGUAGES:
        return commonest
    return guess_language(text, lambda lang: usual[lang] / max(usual.total(), 1))


def _translates(method: Method, langs: set[str]) -> bool:
    if method.matcher in (Matcher.terms, Matcher.synsets):
        return langs <= LANGUAGES.keys()
    return bool(method.encoder) or method.vectors is not None  # the user's model may be multilingual


def _space_maker(method: Method, documents: Sequence[Document]) -> Callable[[Texts, str], Space]:
    """A function from some chapters, and the language of the clauses, to the space that compares them."""
    if method.uses_word_vectors:
        from crosslex.plugins.match.word_vectors import (
            WordVectorSpace,
            content_words,
            load_vectors,
            train_vectors,
        )

        if method.vectors is None:
            lines = content_words([*documents, *completed(method.corpus, documents)])
            vectors = train_vectors(lines, subwords=method.matcher == Matcher.fasttext)
        else:
            vectors = load_vectors(method.vectors)
        return lambda pool, lang: WordVectorSpace(pool, vectors, method.average == Average.tfidf)
    if method.matcher == Matcher.encoder:
        from crosslex.plugins.match.encoding import encoder_space

        return lambda pool, lang: encoder_space(method.encoder)
    if method.matcher == Matcher.terms:
        return _term_space
    kind = features.spellings if method.matcher == Matcher.tfidf else features.synsets
    return lambda pool, lang: FeatureSpace(pool, kind)


def _term_space(pool: Texts, lang: str) -> Space:
    if lang != pool.lang:
        return TranslatedSpace(pool)
    return JoinedSpace(FeatureSpace(pool, features.synsets), FeatureSpace(pool, features.letter_groups))
