"""The documents that a model learns from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.text.terms import terms_of_each, with_own_number, words_of

MOST_DOCUMENTS = 20_000  # a language, unless the settings ask for more
MOST_CHARACTERS = 20_000_000  # likewise
CHARACTERS_A_DOCUMENT = 50_000
FEWEST_DOCUMENTS = 1000


@dataclass(frozen=True)
class Sample:
    """One language's share, in an order that only the texts decide: any head of it is a sample too."""

    lang: str
    texts: list[str]
    labels: list[tuple[str, ...]]
    terms: list[Array]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Sample":
        lang, texts = documents[0].lang, [f"{document.title}\n{document.text}" for document in documents]
        terms = list(map(with_own_number, terms_of_each(texts, lang)))
        return cls(lang, texts, [document.labels for document in documents], terms)

    def __len__(self) -> int:
        return len(self.texts)

    def spellings(self, terms: set[int], characters: int) -> dict[int, str]:
        """A common spelling of each of these terms, which occur in the first `characters` of some text."""
        missing = set(terms)
        spellings: dict[int, str] = {}
        for texts in _growing_slices(self.texts):
            if not missing:
                break
            spellings |= spellings_in(" ".join(text[:characters] for text in texts), self.lang, missing)
            missing -= spellings.keys()
        return spellings


def enough_of(documents: Iterable[Document], at_least: int) -> list[Document]:
    """The beginnings of as many documents as a sample needs."""
    chosen, characters = [], 0
    for document in documents:
        chosen.append(replace(document, text=document.text[:CHARACTERS_A_DOCUMENT]))
        characters += len(document.title) + 1 + len(chosen[-1].text)
        if characters > MOST_CHARACTERS and len(chosen) >= max(at_least, FEWEST_DOCUMENTS):
            break
    return chosen


def spellings_in(text: str, lang: str, terms: set[int]) -> dict[int, str]:
    """The commonest word of the text for each of these terms that it has."""
    spellings: dict[int, str] = {}
    tokens = Counter(text.lower().split())
    for word in words_of(" ".join(token for token, _ in tokens.most_common()), lang):
        if word.term in terms:
            spellings.setdefault(word.term, word.text)
            if len(spellings) == len(terms):
                break
    return spellings


def _growing_slices(texts: list[str]) -> Iterator[list[str]]:
    start = 0
    while start < len(texts):
        yield texts[start : (start := 4 * start + 500)]
