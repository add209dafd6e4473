"""The HTTP API. It answers with the records that `--format jsonl` prints."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.index import Index
from crosslex.options import Candidates
from crosslex.results import Answer, Suggestion, Topic
from crosslex.web import limits
from crosslex.web.forms import query_in

Text = Annotated[str, Field(max_length=limits.MOST_CHARACTERS)]
Name = Annotated[str, Field(max_length=2000)]
Names = Annotated[list[Name], Field(max_length=limits.MOST_FILTERS)]
Count = Annotated[int, Field(ge=1, le=limits.MOST_HITS)]
Value = Name | bool | int | float
Values = Annotated[list[Value], Field(max_length=limits.MOST_FILTERS)]


def _with_few_keys(value: object) -> object:
    """Pydantic would first check each of a million keys, and only then count them."""
    if isinstance(value, dict) and len(value) > limits.MOST_FILTERS:
        raise ValueError(f"it has more than the limit of {limits.MOST_FILTERS} keys")
    return value


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    _check_keys = model_validator(mode="before")(_with_few_keys)


class Subject(Strict):
    """A text, or the id of an indexed act."""

    text: Text | None = None
    id: Name | None = None
    lang: Name | None = Field(None, description="The text's language. Detected when absent.")

    def query(self) -> dict[str, Any]:
        if (self.text is None) == (self.id is None):
            raise InputError("Give exactly one of 'text' and 'id'.")
        return vars(self)


class Options(Strict):
    lang: Name | None = Field(None, description="The query's language. Detected when absent.")
    languages: Names = Field([], description="Only hits in these languages.")
    prefer: Name | None = Field(None, description="The edition to show; by default the query's language.")
    label: Names = Field([], description="Only acts with one of these labels.")
    since: Name | None = Field(None, description="Only acts of this date or later.")
    until: Name | None = Field(None, description="Only acts of this date or earlier.")
    k: Count = 10
    offset: int = Field(0, ge=0)
    explain: bool = False
    rerank: bool = True
    candidates: Candidates = Candidates.auto


class Conditions(Strict):
    where: Annotated[dict[Name, Value | Values], BeforeValidator(_with_few_keys)] = Field(
        {}, description="Only acts with this metadata."
    )


class Lookup(Options, Subject):
    pass


class Search(Conditions, Lookup):
    pass


class NamedQuery(Strict):
    id: Name = Field("", description="Only names the query.")
    title: Text = ""
    text: Text
    lang: Name = ""


class Batch(Conditions, Options):
    queries: list[Text | NamedQuery] = Field(max_length=limits.MOST_QUERIES)


class Classification(Subject):
    k: Count = 5


@dataclass(frozen=True)
class Labels:
    query: str
    labels: list[Suggestion]


@dataclass(frozen=True)
class Health:
    status: str
    documents: int
    languages: dict[str, int]
    model: str


@dataclass(frozen=True)
class Failure:
    error: str


def reply(record: object, status: int = 200) -> Response:
    content = json.dumps(record, ensure_ascii=False, default=asdict).encode(errors="replace")
    return Response(content, status, media_type="application/json")


@contextmanager
def _in_turn(lock: threading.Lock, patience: float) -> Iterator[None]:
    """Searches in a folder only compute, so side by side they would just fight over the interpreter's lock.

    One that has waited `patience` seconds goes ahead, so that a slow search cannot hold up the rest.
    """
    has_turn = lock.acquire(timeout=patience)
    try:
        yield
    finally:
        if has_turn:
            lock.release()


def api_of(index: Index) -> APIRouter:
    api = APIRouter(prefix="/api", responses={"4XX": {"model": Failure}, 503: {"model": Failure}})

    lock, patience = threading.Lock(), 0 if "://" in index.store.location else 1

    def answer(request: Lookup) -> Response:
        with _in_turn(lock, patience):
            return reply(Answer(request.id or "1", tuple(index.search(**request.query()))).record())

    @api.get("/search", response_model=Answer)
    def search_by_address(request: Annotated[Lookup, Query()]) -> Response:
        """Find the acts related to a short text, or to an indexed act."""
        return answer(request)

    @api.post("/search", response_model=Answer)
    def search(request: Search) -> Response:
        """The same for a longer text, and with conditions on metadata."""
        return answer(request)

    @api.post("/search/file", response_model=Answer)
    def search_by_file(file: UploadFile, options: Annotated[Options, Query()]) -> Response:
        """Find the acts related to an uploaded document."""
        document = query_in(file)
        hits = index.search(replace(document, lang=options.lang or document.lang), **vars(options))
        return reply(Answer(document.source, tuple(hits)).record())

    @api.post("/search/batch", response_model=list[Answer])
    def search_many(batch: Batch) -> Response:
        """Search for each query. One that cannot be answered gets an `error`, and the rest go on."""
        if len(batch.queries) * batch.k > limits.MOST_BATCH_HITS:
            raise InputError(
                f"A batch may ask for {limits.MOST_BATCH_HITS:,} hits in all; split it or lower k."
            )
        queries = [query if isinstance(query, str) else Document(**vars(query)) for query in batch.queries]
        options = {name: value for name, value in batch if name != "queries"}
        return reply([answer.record() for answer in index.search_many(queries, **options)])

    @api.get("/document", response_model=list[Document])
    def document(id: str, lang: str | None = None) -> Response:
        """An act, in each of its editions or in one."""
        return reply(index.show(id, lang=lang))

    @api.get("/topics", response_model=list[Topic])
    def topics(lang: str | None = None) -> Response:
        """All topics, with their words in each language and their synsets."""
        return reply(index.topics(lang=lang))

    @api.post("/topics", response_model=list[Topic])
    def hierarchy(subject: Subject) -> Response:
        """The topics of a text or an indexed act, each with its level."""
        return reply(index.topics(**subject.query()))

    @api.post("/classify", response_model=Labels)
    def classify(request: Classification) -> Response:
        """Suggest labels, from the nearest labelled acts."""
        return reply(Labels(request.id or "1", index.classify(**request.query())))

    @api.get("/health", response_model=Health)
    def health() -> Response:
        """Whether the index can be read, and its size. The status is 503 if it cannot."""
        info = index.info()
        return reply(Health("ok", info.documents, info.languages, info.model))

    return api
