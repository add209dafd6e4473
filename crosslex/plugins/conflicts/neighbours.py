"""For each norm, the few norms that share most of its rarer words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import log

import numpy as np
from scipy import sparse

NEIGHBOURS = 6
_LONGEST_POSTING = 200  # bounds the work for each norm, so that time grows in step with the text
_BLOCK = 512
_UNSEEN_NORMS = 60  # in a text of three sentences, a word is not common for being in two of them


def weigh_terms(norms: Sequence[frozenset[str]]) -> dict[str, float]:
    """Inverse document frequencies, scaled so that a term of a single norm weighs 1."""
    counts = Counter(term for terms in norms for term in terms)
    total = len(norms) + _UNSEEN_NORMS
    return {term: log(total / count) / log(total) for term, count in counts.items()}


def nearest_pairs(
    norms: Sequence[frozenset[str]], weights: Mapping[str, float], allowed: Callable[[int, int], bool]
) -> list[tuple[int, int]]:
    """The pairs of positions, lower first, in which one norm is among the other's nearest by cosine."""
    vectors = _unit_vectors(norms, weights)
    postings = _strongest_postings(vectors)
    pairs = set()
    for first in range(0, len(norms), _BLOCK):
        cosines = vectors[first : first + _BLOCK] @ postings
        for one, (start, end) in enumerate(zip(cosines.indptr, cosines.indptr[1:], strict=False), first):
            ranked = cosines.indices[start:end][np.argsort(-cosines.data[start:end], kind="stable")]
            found = 0
            for other in ranked.tolist():
                if other != one and allowed(one, other):
                    pairs.add((min(one, other), max(one, other)))
                    if (found := found + 1) == NEIGHBOURS:
                        break
    return sorted(pairs)


def _unit_vectors(norms: Sequence[frozenset[str]], weights: Mapping[str, float]) -> sparse.csr_array:
    columns = {term: column for column, term in enumerate(sorted(weights))}
    cells = [(row, columns[term], weights[term]) for row, terms in enumerate(norms) for term in terms]
    rows, terms, values = np.array(cells).reshape(-1, 3).T
    rows = rows.astype(int)
    values = values / np.sqrt(np.bincount(rows, values**2))[rows]
    return sparse.csr_array((values, (rows, terms.astype(int))), shape=(len(norms), len(columns)))


def _strongest_postings(vectors: sparse.csr_array) -> sparse.csr_array:
    postings = vectors.T.tocsr(copy=True)
    for term in np.flatnonzero(np.diff(postings.indptr) > _LONGEST_POSTING):
        values = postings.data[postings.indptr[term] : postings.indptr[term + 1]]
        values[np.argsort(-values, kind="stable")[_LONGEST_POSTING:]] = 0
    postings.eliminate_zeros()
    return postings
