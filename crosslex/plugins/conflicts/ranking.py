"""From a pair's evidence to its score."""

from collections.abc import Iterable, Iterator
from heapq import nlargest

from crosslex.plugins.conflicts.lenet import lenet_logit, match_matrix
from crosslex.plugins.conflicts.model import Model
from crosslex.plugins.conflicts.pairs import Pair

# A conflict in other words has little evidence, and in a short contract is still among the likeliest pairs.
_LOWEST_LOGIT = -7
_RUNNERS_UP = 100  # the network is slow, and only reorders pairs that are close


def score_pairs(pairs: Iterable[Pair], model: Model, k: int) -> Iterator[tuple[float, Pair]]:
    """The pairs that may be among the `k` likeliest conflicts, each with its log-odds."""
    weighed = ((model.evidence(pair.comparison.evidence()), pair) for pair in pairs)
    for logit, pair in nlargest(k + _RUNNERS_UP, weighed, key=lambda entry: entry[0]):
        if logit > _LOWEST_LOGIT:
            matrix = match_matrix(pair.comparison.a.text, pair.comparison.b.text)
            yield logit + lenet_logit(model.lenet, matrix), pair
