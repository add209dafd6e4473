"""What one norm says, worked out once for all the pairs that it is in."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from crosslex.plugins.conflicts.deontic import MODAL_PHRASE, Directive, read_directives
from crosslex.plugins.conflicts.values import take_values
from crosslex.plugins.conflicts.words import (
    content_stems,
    named_words,
    term,
    without_numbering,
    word_set,
    words,
)

_CONDITIONS = word_set("if unless except only without until provided solely whenever")
_EXCEPTION = re.compile(r"\b(?:without(?! limit)|unless|except|other than|save)\b([^,;]*)", re.IGNORECASE)
_ANYONE = re.compile(r"(?:\w+ )?part(?:y|ies)|we|you", re.IGNORECASE)
_MOST_DIRECTIVES = 6


@dataclass(frozen=True)
class Act:
    directive: Directive
    verb: str
    subject: frozenset[str]
    stems: frozenset[str]  # of the subject and the action


@dataclass(frozen=True)
class Reading:
    text: str
    terms: frozenset[str]
    bigrams: frozenset[tuple[str, str]]
    slots: Mapping[tuple[str, str], str]  # each term, by the words on either side of it
    acts: tuple[Act, ...]
    party: frozenset[str]  # empty where it is nobody or anybody
    values: Mapping[str, Counter[float | str]]
    conditions: frozenset[str]
    exception: frozenset[str]  # the terms after `unless` or `without`
    qualifiers: tuple[str, ...]  # each `not` and `may`, wherever it stands
    has_modal: bool

    @classmethod
    def of(cls, statement: str) -> "Reading":
        text = without_numbering(statement).rstrip(".;, ")
        rest, values = take_values(MODAL_PHRASE.sub(" ", text))
        stems, tokens = content_stems(rest), words(text)
        acts = []
        for directive in read_directives(text)[:_MOST_DIRECTIVES]:
            action = content_stems(take_values(directive.action)[0])
            about = content_stems(directive.subject)[-4:]
            acts.append(
                Act(directive, action[0] if action else "", frozenset(about), frozenset(action + about))
            )
        party = acts[0].directive.party
        return cls(
            text=text,
            terms=frozenset(stems),
            bigrams=frozenset(pairwise(stems)),
            slots=_slots(rest),
            acts=tuple(acts),
            party=frozenset() if _ANYONE.fullmatch(party) else frozenset(content_stems(party)),
            values=values,
            conditions=_CONDITIONS.intersection(tokens),
            exception=frozenset(content_stems(" ".join(_EXCEPTION.findall(text)))),
            qualifiers=tuple(word for word in tokens if word in ("not", "no", "never", "may")),
            has_modal=bool(MODAL_PHRASE.search(text)),
        )


def _slots(text: str) -> dict[tuple[str, str], str]:
    tokens = ["", *named_words(text), ""]
    return {
        (before, after): term(word)
        for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if term(word)
    }
