"""Which sentences are norms: a linear SVM over their words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import sqrt

from crosslex.documents import Document
from crosslex.plugins.conflicts.clauses import ITEM, Clause
from crosslex.plugins.conflicts.deontic import MODAL_PHRASE, Modality, read_directives
from crosslex.plugins.conflicts.linear import Linear
from crosslex.plugins.conflicts.values import take_values
from crosslex.plugins.conflicts.words import plain, stem, words

# A norm that is missed takes its conflicts with it, so the search reaches into the SVM's margin.
_LOWEST_DECISION = -0.5
_FEWEST_WORDS = 3
_TERMS = frozenset(["amount", "frequency", "law", "percentage", "period"])
_PRESENT_TENSE = re.compile(
    r"\b(?:is|are|has|have|appl(?:y|ies)|(?:amount|continue|cost|end|expire|govern|last|remain|run|survive)s?) ",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Norm:
    """A sentence that binds or allows. `text` is `document.text[start:end]`."""

    text: str
    lead_in: str  # the opening words of the list that it is an item of, if any
    modality: Modality
    party: str
    document: str
    source: str
    line: int
    start: int
    end: int

    @property
    def statement(self) -> str:
        """The whole norm, on one line."""
        return _statement(self.lead_in, self.text)


def bag_of_words(sentence: str) -> dict[str, float]:
    """Stems and pairs of stems at unit length, and whether there is a modal phrase."""
    stems = ["0" if word[0].isdigit() else stem(word) for word in words(sentence)]
    terms = dict.fromkeys([*stems, *map(" ".join, pairwise(stems))])
    bag = {term: 1 / sqrt(len(terms)) for term in terms}
    return bag | {"<modal>": 1} if MODAL_PHRASE.search(plain(sentence)) else bag


def pick_norms(document: Document, clauses: list[Clause], classifier: Linear) -> Iterator[Norm]:
    for clause in clauses:
        text = document.text[clause.start : clause.end]
        statement = _statement(clause.lead_in, text)
        if len(words(statement)) < _FEWEST_WORDS:
            continue
        if classifier(bag_of_words(statement)) < _LOWEST_DECISION and not _sets_a_term(statement):
            continue
        main = read_directives(statement)[0]
        yield Norm(
            text=text,
            lead_in=clause.lead_in,
            modality=main.modality,
            party=main.party,
            document=document.id,
            source=document.source,
            line=clause.line,
            start=clause.start,
            end=clause.end,
        )


def _sets_a_term(statement: str) -> bool:
    """`The deposit is $1,500` binds without a modal verb, but the SVM has seen next to no such norms."""
    return bool(_PRESENT_TENSE.search(statement)) and not _TERMS.isdisjoint(take_values(statement)[1])


def _statement(lead_in: str, text: str) -> str:
    if lead_in and (marker := ITEM.match(text)):
        text = text[marker.end() :]
    return plain(f"{lead_in.rstrip(':—–-')} {text}")
