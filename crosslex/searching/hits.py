"""Dresses ranked acts as hits: the reader's edition, its best passage and, on request, the reasons."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from crosslex.documents import Document
from crosslex.entries import Part
from crosslex.ragged import run_starts
from crosslex.results import Hit
from crosslex.searching.query import Query
from crosslex.searching.ranking import Ranked, Request, similarities
from crosslex.stores.base import Key, View

TITLE_CHARACTERS = 300
_RUNS_ON = re.compile(r"\n(?=[a-zà-ÿ]+ )")


def as_hits(view: View, query: Query, request: Request, ranked: Sequence[Ranked], prefer: str) -> list[Hit]:
    editions: dict[int, dict[str, Document]] = defaultdict(dict)
    for document, _ in view.headings([result.act for result in ranked]):
        editions[Key.of(document).act][document.lang] = document
    ranked = [result for result in ranked if result.lang in editions[result.act]]  # not removed meanwhile

    def shown(result: Ranked) -> Key:
        preferred = editions[result.act].get(prefer) if prefer in request.languages else None
        return Key(result.act, prefer if preferred and request.filters.passes(preferred) else result.lang)

    keys = [shown(result) for result in ranked]
    spans = _best_passages(view, query, keys)
    untitled = [key for key in keys if not editions[key.act][key.lang].title]
    wanted = [(key, spans.get(key, slice(None))) for key in keys] + [
        (key, slice(TITLE_CHARACTERS)) for key in untitled
    ]
    texts = view.texts(wanted)
    first_lines = dict(zip(untitled, map(first_line, texts[len(keys) :]), strict=True))
    return [
        Hit(
            id=(document := editions[key.act][key.lang]).id,
            lang=key.lang,
            title=document.title or first_lines[key],
            source=document.source,
            score=round(result.score, 6),
            editions=tuple(sorted(editions[key.act].keys() - {key.lang})),
            passage=passage.strip(),
            date=document.date,
            url=document.url,
            labels=document.labels,
        )
        for result, key, passage in zip(ranked, keys, texts, strict=False)
    ]


def first_line(text: str) -> str:
    """What stands in for a missing title. It runs on over lines such as 'of 27 April 2016'."""
    line = _RUNS_ON.sub(" ", text[:TITLE_CHARACTERS]).partition("\n")[0]
    return line if len(line) < TITLE_CHARACTERS else f"{line.rsplit(' ', 1)[0]} …"


def _best_passages(view: View, query: Query, keys: Sequence[Key]) -> dict[Key, slice]:
    """A document too short to have passages is left out."""
    languages = sorted({key.lang for key in keys})
    wanted = {Part(lang, True): np.array([key.act for key in keys if key.lang == lang]) for lang in languages}
    spans = {}
    for (lang, _), passages in view.entries(wanted).items():
        scores = similarities(query, query.translation(lang).matches(passages.features), passages.vectors)
        order = np.lexsort((passages.spans[:, 0], -scores, passages.acts))
        best = order[run_starts(passages.acts[order])]
        for act, span in zip(passages.acts[best].tolist(), passages.spans[best].tolist(), strict=True):
            spans[Key(act, lang)] = slice(*span)
    return spans
