"""Which pairs to judge. Two acts drawn at random are hardly ever similar, so candidates come from search."""

import random
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from crosslex.errors import InputError, QueryError
from crosslex.index import Index
from crosslex.plugins.refine.judging import judgements
from crosslex.plugins.refine.records import Proposal

# The first hits are mostly similar and the later ones mostly not, so a reference gets both labels.
RANKS = 0, 1, 2, 4, 7, 12
COPY_SCORE = 0.98  # a copy of the reference teaches nothing
SHOWN_CHARACTERS = 700


def propose(index: Index, count: int = 60, references: Sequence[str] = ()) -> list[Proposal]:
    """Up to `count` pairs that are not yet judged, for the given references or ones drawn at random."""
    if count < 1:
        raise InputError(f"Ask for at least 1 pair, not {count}.")
    return list(islice(proposals(index, references), count))


def proposals(index: Index, references: Sequence[str] = ()) -> Iterator[Proposal]:
    judged, partners = judgements(index), defaultdict(set)
    for judgement in judged:
        partners[judgement.a].add(judgement.b)
        partners[judgement.b].add(judgement.a)
    draw = random.Random(len(judged))
    if not references:
        with index.store.view(whole=False) as view:
            ids = sorted({heading.document.id for heading in view.all_headings()})
        draw.shuffle(ids)
        references = sorted(ids, key=lambda id: len(partners.get(id, ())))
    for reference in references:
        try:
            hits = index.search(id=reference, k=min(len(partners[reference]), 1000) + 2 * RANKS[-1])
        except QueryError:  # it has nothing but stop words
            continue
        hits = [hit for hit in hits if hit.id not in partners[reference] and hit.score < COPY_SCORE]
        chosen = [hits[rank] for rank in RANKS if rank < len(hits)]
        draw.shuffle(chosen)  # so that the order does not suggest the answer
        opening = _opening(index, reference, None)
        for hit in chosen:
            partners[reference].add(hit.id)
            partners[hit.id].add(reference)
            yield Proposal(reference, hit.id, hit.score, opening, _opening(index, hit.id, hit.lang))


def _opening(index: Index, id: str, lang: str | None) -> str:
    document = index.show(id, lang=lang)[0]
    text = document.text[: 2 * SHOWN_CHARACTERS]
    if not text.startswith(document.title):
        text = f"{document.title} — {text}"
    return textwrap.shorten(text, SHOWN_CHARACTERS, placeholder=" …")
