"""The pairs of norms that are worth comparing, within a contract and between contracts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from crosslex.plugins.conflicts.evidence import Comparison
from crosslex.plugins.conflicts.neighbours import nearest_pairs, weigh_terms
from crosslex.plugins.conflicts.norms import Norm
from crosslex.plugins.conflicts.reading import Reading
from crosslex.plugins.conflicts.words import without_numbering, words

_SAME_MODAL = {"must": "shall", "will": "shall", "can": "may"}


@dataclass(frozen=True)
class Pair:
    a: Norm
    b: Norm
    comparison: Comparison


@dataclass(frozen=True)
class Wording:
    """A norm that is repeated word for word is compared once."""

    reading: Reading
    places: dict[int, Norm]  # its first appearance in each contract, by the contract's number


def distinct_wordings(contracts: Sequence[Sequence[Norm]]) -> list[Wording]:
    wordings: dict[tuple[str, ...], Wording] = {}
    for number, norms in enumerate(contracts):
        for norm in norms:
            key = tuple(_SAME_MODAL.get(word, word) for word in words(without_numbering(norm.statement)))
            if key not in wordings:
                wordings[key] = Wording(Reading.of(norm.statement), {})
            wordings[key].places.setdefault(number, norm)
    return list(wordings.values())


def pairs_within(norms: Sequence[Norm]) -> list[Pair]:
    return [
        Pair(one.places[0], other.places[0], Comparison(one.reading, other.reading, weights))
        for one, other, weights in _neighbours(distinct_wordings([norms]), _in_different_lists)
    ]


def pairs_between(contracts: Sequence[Sequence[Norm]]) -> list[Pair]:
    """Where one contract has both norms, they are a pair within that contract instead."""
    parties = [{norm.party.lower() for norm in norms} for norms in contracts]
    pairs = []
    for one, other, weights in _neighbours(
        distinct_wordings(contracts), lambda one, other: one.places.keys().isdisjoint(other.places)
    ):
        (i, a), (j, b) = next(iter(one.places.items())), next(iter(other.places.items()))
        same_names = a.party.lower() in parties[j] or b.party.lower() in parties[i]
        pairs.append(Pair(a, b, Comparison(one.reading, other.reading, weights, same_names)))
    return pairs


def _in_different_lists(one: Wording, other: Wording) -> bool:
    """A long lead-in makes its items look alike. A short one (`The Buyer shall:`) heads many lists."""
    lead_in = one.places[0].lead_in
    return lead_in != other.places[0].lead_in or lead_in.count(" ") < 5


def _neighbours(
    wordings: list[Wording], allowed: Callable[[Wording, Wording], bool]
) -> Iterator[tuple[Wording, Wording, dict[str, float]]]:
    terms = [wording.reading.terms for wording in wordings]
    weights = weigh_terms(terms)
    for i, j in nearest_pairs(terms, weights, lambda i, j: allowed(wordings[i], wordings[j])):
        yield wordings[i], wordings[j], weights
