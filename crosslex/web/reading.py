"""The page of one act: its editions side by side, its topics, and the acts most like it."""

from contextlib import suppress
from itertools import accumulate, groupby
from typing import Annotated, Any

from fastapi import Query, Response

from crosslex.errors import QueryError
from crosslex.searching.overview import Act
from crosslex.web.marking import Marker
from crosslex.web.parallel import Row, parallel_rows
from crosslex.web.site import Site

PART_CHARACTERS = 400_000  # a browser labours over more
_SIMILAR_ACTS = 4


def register_pages(site: Site) -> None:
    @site.router.get("/document")
    def document(
        id: str,
        lang: Annotated[list[str], Query(default_factory=list)],
        mark: str = "",
        find: str = "",
        part: int = 0,
    ) -> Response:
        """`mark` holds words to highlight in the first edition, and `find` the opening of a passage there."""
        editions = {edition.lang: edition for edition in site.index.show(id)}
        chosen = [code for code in dict.fromkeys(lang) if code in editions] or list(editions)[:2]
        shown = [editions[code] for code in chosen]
        first = shown[0]
        parts = _parts(parallel_rows([edition.text for edition in shown]))
        places = ((number, row) for number, rows in enumerate(parts, 1) for row in rows)
        found = next(
            (place for place in places if find and any(find in own for own in place[1][0])), (1, None)
        )
        part = part if 1 <= part <= len(parts) else found[0]
        related: dict[str, Any] = {}
        with suppress(QueryError):  # an act of stop words can still be read
            related["topics"] = site.index.topics(id=id, lang=first.lang)
            related["similar"] = site.index.search(id=id, lang=first.lang, k=_SIMILAR_ACTS)
        return site.render(
            "document.html",
            document=first,
            title=Act.of(first).title,
            editions=list(editions),
            shown=shown,
            has_own_titles=any(edition.title[:20] not in edition.text[:1000] for edition in shown),
            labels=site.overview.label_names(first.labels, first.lang),
            rows=parts[part - 1] if parts else [],
            part=part,
            parts=len(parts),
            found=found[1],
            mark=mark,
            marker=Marker({word: word for word in mark.split()}, first.lang),
            **related,
        )


def _parts(rows: list[Row]) -> list[list[Row]]:
    sizes = accumulate((max(sum(map(len, cell)) for cell in row) for row in rows), initial=0)
    parts = groupby(zip(sizes, rows, strict=False), lambda pair: pair[0] // PART_CHARACTERS)
    return [[row for _, row in part] for _, part in parts]
