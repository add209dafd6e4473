"""The documents that a model learns from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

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

    @classmethod
    def of(cls, lang: str, documents: Iterable[Document], at_least: int) -> "Sample":
        texts, labels, characters = [], [], 0
        for document in documents:
            texts.append(f"{document.title}\n{document.text[:CHARACTERS_A_DOCUMENT]}")
            labels.append(document.labels)
            characters += len(texts[-1])
            if characters > MOST_CHARACTERS and len(texts) >= max(at_least, FEWEST_DOCUMENTS):
                break
        return cls(lang, texts, labels)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def terms(self) -> list[Array]:
        return list(map(with_own_number, terms_of_each(self.texts, self.lang)))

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


def spellings_in(text: str, lang: str, terms: set[int]) -> dict[int, str]:
    """The commonest word of the text for each of these terms that it has."""
    spellings: dict[int, str] = {}
    tokens = Counter(text.lower().split())
    for word in words_of(" ".join(token for token, _ in tokens.most_common()), lang):
        if word.term in terms:
            spellings.setdefault(word.term, word.text)
    return spellings


def _growing_slices(texts: list[str]) -> Iterator[list[str]]:
    start = 0
    while start < len(texts):
        yield texts[start : (start := 4 * start + 500)]
