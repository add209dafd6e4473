"""The search page. Every search has an address, so paging, sharing and going back are plain links."""

import hmac
import re
import secrets
import threading
from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field

from crosslex.documents import Document
from crosslex.errors import CrosslexError, NotFoundError
from crosslex.results import Concept, Hit
from crosslex.searching.overview import Act
from crosslex.web.api import reply
from crosslex.web.forms import Posted, query_in
from crosslex.web.marking import Marker, Piece, colours_of, pairs_of
from crosslex.web.site import Site, address, redirect, status_of

PAGE_SIZE, MOST_PAGES = 10, 100
LONGEST_ADDRESS = 4000  # proxies and mail programs cut longer ones
KEPT_CHARACTERS, KEPT_TEXTS = 30_000_000, 1000
_EXCERPT_CHARACTERS, _SHOWN_QUERY_CHARACTERS = 380, 20_000
_SUGGESTED_TOPICS = 6


class Search(BaseModel):
    """The parameters of an address. Of `q`, `kept` and `like`, the first that is given is the query."""

    q: str = ""
    kept: str = ""  # the key of an upload or a long text
    like: str = ""  # the id of an act
    edition: str = ""  # of that act
    lang: str = ""
    languages: list[str] = []
    prefer: str = ""
    label: str = ""
    since: str = ""
    until: str = ""
    page: int = Field(1, ge=1, le=MOST_PAGES)

    @property
    def is_filtered(self) -> bool:
        return bool(self.languages or self.label or self.since or self.until)

    def address(self, **changes: object) -> str:
        return address("/", **self.model_copy(update={"page": 1} | changes).model_dump(exclude_defaults=True))


@dataclass(frozen=True)
class Result:
    hit: Hit
    title: list[Piece]
    passage: list[Piece]
    pairs: list[Concept]
    opening: str  # of the passage, by which the document's page finds it

    @classmethod
    def of(cls, hit: Hit) -> "Result":
        marker, passage = Marker.of_hit(hit), hit.passage
        if passage.replace("\n", " ").startswith(hit.title):
            passage = passage[len(hit.title) :]
        excerpt = marker.excerpt(re.sub(r"\s*\n\s*", "\n", passage.strip()), _EXCERPT_CHARACTERS)
        opening = excerpt.strip("… ").partition("\n")[0][:120]
        return cls(
            hit, marker.pieces(hit.title), marker.pieces(excerpt.replace("\n", " ¶ ")), pairs_of(hit), opening
        )


class KeptTexts:
    """The latest queries that no address can hold. They stay in memory, under keys that cannot be guessed."""

    def __init__(self) -> None:
        self._secret, self._lock = secrets.token_bytes(), threading.Lock()
        self._texts: dict[str, Document] = {}

    def keep(self, document: Document) -> str:
        key = hmac.new(self._secret, repr(document).encode(), "sha256").hexdigest()[:32]
        with self._lock:
            self._texts.pop(key, None)
            self._texts[key] = document
            size = sum(map(_length, self._texts.values()))
            while size > KEPT_CHARACTERS or len(self._texts) > KEPT_TEXTS:
                size -= _length(self._texts.pop(next(iter(self._texts))))
        return key

    def __getitem__(self, key: str) -> Document:
        if document := self._texts.get(key):
            return document
        raise NotFoundError("The server keeps files and long texts only for a while; give this one again.")


def _length(document: Document) -> int:
    return len(document.title) + len(document.text)


def register_pages(site: Site) -> None:
    page = SearchPage(site)
    site.menu["/"] = "Search"
    site.router.get("/")(page.show)
    site.router.post("/")(page.submit)
    site.router.get("/labels")(page.labels)


class SearchPage:
    def __init__(self, site: Site) -> None:
        self._site, self._kept = site, KeptTexts()

    def submit(self, form: Posted) -> Response:
        fields = {name: form.text(name).strip() for name in Search.model_fields.keys() - {"page"}}
        search = Search.model_validate(fields | {"languages": form.texts("languages")})
        try:
            if files := form.files("file"):
                query = replace(query_in(files[0]), id="", url="", labels=(), metadata={})
                search.q, search.kept = "", self._kept.keep(query)
            elif search.q and len(search.address()) > LONGEST_ADDRESS:
                search.q, search.kept = "", self._kept.keep(Document(text=search.q))
            elif search.q:
                search.kept = ""
        except CrosslexError as error:
            return self._render(search, typed=search.q, status=status_of(error), error=error)
        if search.q or search.kept:
            search.like = search.edition = ""
        return redirect(search.address())

    def show(self, search: Annotated[Search, Query()]) -> Response:
        values: dict[str, Any] = {"typed": search.q}
        try:
            if search.q.strip() or search.kept:
                query = Document(text=search.q) if search.q.strip() else self._kept[search.kept]
                values = {"file": query.source} if query.source else {"typed": query.text}
                if not search.lang:
                    values["detected"] = query.lang or self._site.index.language_of(query.text)
                values |= self._results(search, replace(query, lang=search.lang or values["detected"]))
            elif search.like:
                query = self._site.index.show(search.like, lang=search.edition or None)[0]
                values["act"] = Act.of(query)
                values |= self._results(search, query)
            else:
                values["suggested"] = self._site.index.topics()[:_SUGGESTED_TOPICS]
        except CrosslexError as error:
            values |= {"status": status_of(error), "error": error}
        return self._render(search, **values)

    def labels(self) -> Response:
        """What the label field suggests."""
        overview = self._site.overview
        return reply(list(dict.fromkeys(overview.label_names(overview.labels(), "en").values())))

    def _results(self, search: Search, query: Document) -> dict[str, Any]:
        offset = (search.page - 1) * PAGE_SIZE
        subject: dict[str, Any] = {"id": query.id} if query.id else {"text": query}
        found = self._site.index.search(
            **subject,
            lang=query.lang,
            languages=search.languages,
            prefer=search.prefer or None,
            label=self._site.overview.labels_called(search.label) if search.label else None,
            since=search.since,
            until=search.until,
            k=PAGE_SIZE + 1,
            offset=offset,
            explain=True,
        )
        hits = found[:PAGE_SIZE]
        colours = colours_of(hits)
        text = query.text if query.title[:20] in query.text[:1000] else f"{query.title}\n{query.text}"
        shown = text.strip()[:_SHOWN_QUERY_CHARACTERS] + " …" * (len(text) > _SHOWN_QUERY_CHARACTERS)
        return {
            "results": list(map(Result.of, hits)),
            "offset": offset,
            "has_more": len(found) > PAGE_SIZE and search.page < MOST_PAGES,
            "colours": colours,
            "query": Marker({word: word for word in colours}, query.lang).pieces(shown),
            "query_lang": query.lang,
            "actions": {
                template: state(query.id) for template, state in self._site.hit_actions.items() if query.id
            },
        }

    def _render(self, search: Search, **values: Any) -> Response:
        info = self._site.index.info()
        return self._site.render("search.html", section="/", search=search, info=info, **values)
