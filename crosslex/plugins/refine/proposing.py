"""Which pairs to judge. Two acts drawn at random are hardly ever similar, so candidates come from search."""

import random
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from crosslex.documents import Document
from crosslex.errors import InputError, QueryError
from crosslex.index import Index
from crosslex.plugins.refine.judging import judgements
from crosslex.plugins.refine.records import Proposal
from crosslex.stores.base import View, read_from
from crosslex.text.languages import supported_language

# The first hits are mostly similar and the later ones mostly not, so a reference gets both labels.
RANKS = 0, 1, 2, 4, 7, 12
COPY_SCORE = 0.98  # a copy of the reference teaches nothing
SHOWN_CHARACTERS = 700


def propose(
    index: Index, count: int = 60, references: Sequence[str] = (), languages: Sequence[str] = ()
) -> list[Proposal]:
    """Up to `count` pairs that are not yet judged, for the given references or ones drawn at random.

    `languages` are those that the judge reads; by default, all.
    """
    if count < 1:
        raise InputError(f"Ask for at least 1 pair, not {count}.")
    return list(islice(proposals(index, references, languages), count))


def proposals(index: Index, references: Sequence[str], languages: Sequence[str]) -> Iterator[Proposal]:
    languages = [supported_language(lang) for lang in languages]
    judged, partners = judgements(index), defaultdict(set)
    for judgement in judged:
        partners[judgement.a].add(judgement.b)
        partners[judgement.b].add(judgement.a)
    draw = random.Random(len(judged))
    if not references:
        ids = read_from(index.store, lambda view: _ids_in(view, languages), whole=False)
        draw.shuffle(ids)
        references = sorted(ids, key=lambda id: len(partners.get(id, ())))
    for reference in references:
        editions, wanted = index.show(reference), min(len(partners[reference]), 1000) + 2 * RANKS[-1]
        edition = next((edition for edition in editions if edition.lang in languages), editions[0])
        try:
            hits = index.search(id=reference, lang=edition.lang, languages=languages, k=wanted)
        except QueryError:  # it has nothing but stop words
            continue
        hits = [hit for hit in hits if hit.id not in partners[reference] and hit.score < COPY_SCORE]
        chosen = [hits[rank] for rank in RANKS if rank < len(hits)]
        draw.shuffle(chosen)  # so that the order does not suggest the answer
        for hit in chosen:
            partners[reference].add(hit.id)
            partners[hit.id].add(reference)
            (candidate,) = index.show(hit.id, lang=hit.lang)
            yield Proposal(reference, hit.id, hit.score, _opening(edition), _opening(candidate))


def _ids_in(view: View, languages: Sequence[str]) -> list[str]:
    documents = (heading.document for heading in view.all_headings())
    return sorted({document.id for document in documents if not languages or document.lang in languages})


def _opening(document: Document) -> str:
    text = document.text[: 2 * SHOWN_CHARACTERS]
    if not text.startswith(document.title):
        text = f"{document.title} — {text}"
    return textwrap.shorten(text, SHOWN_CHARACTERS, placeholder=" …")
