"""An index as a ranking function."""

from typing import Any

from crosslex.errors import QueryError
from crosslex.evaluation.pools import HITS, Case, Pool, Ranker
from crosslex.evaluation.protocols import POOL_KEY
from crosslex.index import Index


def index_ranker(index: Index, pool: Pool, **options: Any) -> Ranker:
    """`Index.search` with these options, in an index of `Task.given`. A refused query finds nothing."""

    def rank(case: Case) -> list[str]:
        try:
            hits = index.search(
                case.query, languages=case.language, where={POOL_KEY: pool.name}, k=HITS, **options
            )
        except QueryError:
            return []
        return [hit.id for hit in hits]

    return rank
