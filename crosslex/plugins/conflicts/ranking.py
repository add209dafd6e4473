"""From a pair's evidence to its score."""

from collections.abc import Iterable, Iterator

from crosslex.plugins.conflicts.lenet import lenet_logit, match_matrix
from crosslex.plugins.conflicts.model import Model
from crosslex.plugins.conflicts.pairs import Pair

SHORTLIST_LOGIT = -5  # a pair with less evidence is not shown to the network, nor to the user


def score_pairs(pairs: Iterable[Pair], model: Model) -> Iterator[tuple[float, Pair]]:
    """The pairs that may conflict, each with its log-odds."""
    for pair in pairs:
        if (logit := model.evidence(pair.comparison.evidence())) > SHORTLIST_LOGIT:
            matrix = match_matrix(pair.comparison.a.text, pair.comparison.b.text)
            yield logit + lenet_logit(model.lenet, matrix), pair
