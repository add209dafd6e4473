"""Finds a thesaurus's names in a text. Each gives a term that is the same in every language."""

from collections.abc import Iterable, Iterator

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import Table
from crosslex.text.terms import NAME, special_term, terms_of

LONGEST_PHRASE = 4  # terms
_MULTIPLIER = 1_000_003


def phrase_table(names: Iterable[tuple[str, str]], lang: str) -> Table:
    """From (label, name) pairs, a table from the hash of a name's terms to its label's term."""
    pairs = set()
    for label, name in names:
        if 0 < len(terms := terms_of(name, lang)) <= LONGEST_PHRASE:
            *_, whole_name = _hashes(terms)
            pairs.add((int(whole_name[0]), special_term(NAME, f"label {label}")))
    return Table.of_pairs(*np.array(sorted(pairs), np.int64).reshape(-1, 2).T)


def with_phrases(terms: Array, bounds: Array, phrases: Table) -> tuple[Array, Array]:
    """The terms of several texts and their bounds, with each phrase's term put in where it starts."""
    if not len(phrases.keys) or not len(terms):
        return terms, bounds
    room = np.repeat(bounds[1:], np.diff(bounds)) - np.arange(len(terms))  # to the end of the same text
    places, found = [], []
    for length, hashes in enumerate(_hashes(terms), 1):
        starts = np.flatnonzero(room >= length)
        counts, positions = phrases.locate(hashes[starts])
        places.append(starts.repeat(counts))
        found.append(phrases.ids[positions])
    place = np.concatenate(places)
    return np.insert(terms, place, np.concatenate(found)), bounds + np.sort(place).searchsorted(bounds)


def _hashes(terms: Array) -> Iterator[Array]:
    """The hash of every run of one term, then of two, and so on."""
    hashes = terms
    for length in range(1, min(LONGEST_PHRASE, len(terms)) + 1):
        yield hashes
        hashes = hashes[:-1] * _MULTIPLIER + terms[length:]
