"""How well a method finds the chapters that experts linked to each clause."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from crosslex.documents import Document
from crosslex.errors import NotFoundError
from crosslex.plugins.match.method import Method
from crosslex.plugins.match.ranking import prepare, score_all


@dataclass(frozen=True)
class Evaluation:
    """The ranks of each linked clause's right chapters, from 1. A tie counts against the method."""

    ranks: tuple[tuple[str, tuple[int, ...]], ...]

    @property
    def frp(self) -> float:
        """First ranking position: the mean rank of a clause's first right chapter."""
        return float(np.mean([min(ranks) for _, ranks in self.ranks]))

    @property
    def rp_score(self) -> float:
        """The mean, over clauses, of the mean rank of all their right chapters."""
        return float(np.mean([np.mean(ranks) for _, ranks in self.ranks]))

    @property
    def mrr(self) -> float:
        """The mean of 1 / the rank of a clause's first right chapter."""
        return float(np.mean([1 / min(ranks) for _, ranks in self.ranks]))


def evaluate(
    clauses: Iterable[Document],
    chapters: Iterable[Document],
    links: Iterable[tuple[str, str]],
    *,
    method: Method | None = None,
) -> Evaluation:
    """`links` are pairs of a clause's id and a right chapter's id. Clauses without a link are not scored."""
    pool, clauses = prepare(clauses, chapters, method)
    clause_ids = {clause.id for clause in clauses}
    right = defaultdict(set)
    for clause, chapter in links:
        for id, known, name in (clause, clause_ids, "clause"), (chapter, pool.editions, "chapter"):
            if id not in known:
                raise NotFoundError(
                    f"A link names the {name} '{id}', which does not exist; correct or drop it."
                )
        right[clause].add(chapter)
    if not right:
        raise NotFoundError("There are no links; give rows with the fields query and target.")
    ranks = []
    for scored in score_all(pool, [clause for clause in clauses if clause.id in right]):
        ids = (chapter.id for shelf in scored.shelves for chapter in shelf.chapters)
        scores = [
            score for id, score in zip(ids, scored.chapters, strict=True) if id in right[scored.clause.id]
        ]
        ranks.append(
            (scored.clause.id, tuple(sorted(int((scored.chapters >= score).sum()) for score in scores)))
        )
    return Evaluation(tuple(ranks))
