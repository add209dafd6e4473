"""Answers questions from a view of the index, and remembers what is costly to load."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from crosslex.documents import Document, Skipped
from crosslex.entries import act_number
from crosslex.errors import InputError, NotFoundError, QueryError, StoreError
from crosslex.options import LABELLED, Candidates, Filters, label_facet, metadata_facet
from crosslex.results import Hit, Suggestion, Topic
from crosslex.searching.describing import all_topics, described
from crosslex.searching.explaining import Explainer, topic_levels
from crosslex.searching.hits import as_hits
from crosslex.searching.query import Query, check_size, language_of
from crosslex.searching.ranking import PAGE_DEPTHS, Request, Reranker, rank, rank_page
from crosslex.stores.attachments import PLUGIN, THESAURUS, stored_thesaurus
from crosslex.stores.base import Key, View
from crosslex.text.accents import composed
from crosslex.text.languages import supported_language
from crosslex.thesaurus import Thesaurus
from crosslex.topics.model import Model

MOST_HITS = PAGE_DEPTHS[-1]
CLASSIFYING_NEIGHBOURS = 15


class Searcher:
    def __init__(self, load_rerankers: Callable[[], Mapping[str, Reranker | None]]) -> None:
        self._load_rerankers = load_rerankers
        self._rerankers: tuple[Model | None, object, list[Reranker]] = None, None, []
        self._thesaurus: tuple[str | None, Thesaurus | None] = None, None

    def query(
        self,
        view: View,
        text: str | Document | None,
        file: str | os.PathLike[str] | None,
        id: str | None,
        lang: str | None,
    ) -> Query:
        if sum(given is not None for given in (text, file, id)) != 1:
            raise InputError("Give exactly one of a text, a file or an id.")
        model = _model_of(view)
        if id is not None:
            text = editions_of(view, id, lang)[0]
        elif file is not None:
            text = _only_document(file, lang)
        if isinstance(text, Document):
            lang, text = text.lang or lang, f"{text.title}\n{text.text}"
        if not isinstance(text, str):
            raise QueryError(f"The query is a {type(text).__name__}; pass a string, or a path as file=.")
        check_size(text)
        text = composed(text)
        return Query(
            model, text, supported_language(lang) if lang else language_of(text, model, view.counts())
        )

    def request(
        self,
        view: View,
        languages: Sequence[str],
        filters: Filters,
        k: int,
        offset: int,
        rerank: bool,
        candidates: str,
        excluded_id: str | None,
    ) -> Request:
        if k < 1 or offset < 0 or k + offset > MOST_HITS:
            raise InputError(
                f"k must be at least 1, the offset at least 0, and their sum at most {MOST_HITS:,}."
            )
        if candidates not in list(Candidates):
            raise InputError(
                f"There are no candidates by '{candidates}'; choose from {', '.join(Candidates)}."
            )
        return Request(
            languages=[lang for lang in view.counts() if not languages or lang in languages],
            filters=filters,
            count=k + offset,
            method=Candidates(candidates),
            rerank=rerank,
            excluded_act=None if excluded_id is None else act_number(str(excluded_id)),
            rerankers=self._rerankers_for(view),
        )

    def hits(
        self, view: View, query: Query, request: Request, offset: int, prefer: str | None, explain: bool
    ) -> list[Hit]:
        prefer = supported_language(prefer) if prefer else query.lang
        hits = as_hits(view, query, request, rank_page(view, query, request, offset), prefer)
        if not hits and not request.filters and not offset:
            query.check_recognised()
        if not explain:
            return hits
        explainer = Explainer(query, self._thesaurus_of(view))
        texts = view.texts([(Key(act_number(hit.id), hit.lang), slice(None)) for hit in hits])
        return [
            replace(hit, explanation=explainer.explain(f"{hit.title}\n{text}", hit.passage, hit.lang))
            for hit, text in zip(hits, texts, strict=True)
        ]

    def classify(self, view: View, query: Query, id: str | None, k: int) -> list[Suggestion]:
        labelled = Filters(((LABELLED,),))
        request = self.request(
            view, (), labelled, max(CLASSIFYING_NEIGHBOURS, k), 0, True, Candidates.auto, id
        )
        ranked = rank(view, query, request)
        if not ranked:
            query.check_recognised()
            raise QueryError("No labelled act is related to this text; index documents that have labels.")
        labels = {
            Key.of(document): document.labels for document, _ in view.headings([near.act for near in ranked])
        }
        votes: Counter[str] = Counter()
        for near in ranked:
            votes.update(dict.fromkeys(labels.get(Key(near.act, near.lang), ()), near.score**3))
        total, thesaurus = sum(near.score**3 for near in ranked), self._thesaurus_of(view)
        return [
            Suggestion(label, thesaurus.name(label, query.lang) if thesaurus else "", round(vote / total, 4))
            for label, vote in votes.most_common(k)
        ]

    def all_topics(self, view: View, lang: str | None) -> list[Topic]:
        return all_topics(_model_of(view), self._thesaurus_of(view), supported_language(lang or "en"))

    def topics_of(self, view: View, query: Query) -> list[Topic]:
        query.check_recognised()
        return [
            described(query.model, number, query.lang, self._thesaurus_of(view), query.lang, level)
            for number, level in sorted(topic_levels(query).items(), key=lambda item: item[1])
        ]

    def _thesaurus_of(self, view: View) -> Thesaurus | None:
        digest, thesaurus = self._thesaurus
        if digest != (current := view.attachments().get(THESAURUS)):
            self._thesaurus = _, thesaurus = current, stored_thesaurus(view)
        return thesaurus

    def _rerankers_for(self, view: View) -> list[Reranker]:
        """Plug-ins are loaded only for an index in which one of them keeps something."""
        kept = {name: digest for name, digest in view.attachments().items() if name.startswith(PLUGIN)}
        if not kept:
            return []
        model, loaded_for, rerankers = self._rerankers
        if model is not view.model() or loaded_for != kept:
            rerankers = [reranker for reranker in self._load_rerankers().values() if reranker]
            self._rerankers = view.model(), kept, rerankers
        return rerankers


def editions_of(view: View, id: str, lang: str | None) -> list[Document]:
    lang = lang and supported_language(lang)
    editions = sorted(
        (heading.document for heading in view.headings([act_number(str(id))])), key=lambda d: d.lang
    )
    if not editions:
        raise NotFoundError(
            f"No document has the id '{id}'; search for it by its words, or see 'crosslex export'."
        )
    chosen = [edition for edition in editions if not lang or edition.lang == lang]
    if not chosen:
        raise NotFoundError(
            f"'{id}' has no edition in {lang}; it is in {', '.join(d.lang for d in editions)}."
        )
    # German comes first in the alphabet, but English has the richest lexicon.
    chosen.sort(key=lambda edition: edition.lang != "en")
    texts = view.texts([(Key.of(edition), slice(None)) for edition in chosen])
    return [replace(edition, text=text) for edition, text in zip(chosen, texts, strict=True)]


def filters_for(labels: Sequence[str], where: Mapping[str, Any], since: object, until: object) -> Filters:
    """Any of the labels, and for each key any of its values."""
    groups = [tuple(map(label_facet, labels))] if labels else []
    for key, values in where.items():
        listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        plain = (value.item() if isinstance(value, np.generic) else value for value in listed)
        groups.append(tuple(metadata_facet(key, value) for value in plain))
    if not since and not until:
        return Filters(tuple(groups))
    from crosslex.readers import parse_date

    first, last = parse_date(str(since)) if since else "", f"{parse_date(str(until))}~" if until else ""
    if last and first > last:
        raise InputError(f"No date is since {since} and until {until}; swap them.")
    return Filters(tuple(groups), first, last)


def _model_of(view: View) -> Model:
    if not view.counts() or not (model := view.model()):
        raise StoreError("The index holds no documents; add some with 'crosslex index SOURCE'.")
    return model


def _only_document(file: str | os.PathLike[str], lang: str | None) -> Document:
    from crosslex.readers import read

    def refuse(skipped: Skipped) -> None:
        raise QueryError(str(skipped))

    documents = list(islice(read(file, lang=lang, any_language=True, on_skip=refuse), 2))
    if not documents:
        raise QueryError(f"{file} holds no document to search with.")
    if len(documents) > 1:
        raise QueryError(f"{file} holds several documents; search for each of them with --queries.")
    return documents[0]
