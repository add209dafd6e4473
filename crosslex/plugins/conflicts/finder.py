"""Contracts in, ranked conflicts out."""

from collections.abc import Iterable, Iterator
from functools import cache
from heapq import nlargest

from crosslex.documents import Document
from crosslex.errors import InputError, LanguageError
from crosslex.plugins.conflicts.clauses import split_clauses
from crosslex.plugins.conflicts.explain import Conflict, explain
from crosslex.plugins.conflicts.model import Model
from crosslex.plugins.conflicts.norms import Norm, pick_norms
from crosslex.plugins.conflicts.pairs import Pair, pairs_between, pairs_within
from crosslex.plugins.conflicts.ranking import score_pairs
from crosslex.text.languages import detect_language, language_code
from crosslex.threads import single_threaded_blas

__all__ = ["Conflict", "Model", "Norm", "find_conflicts", "find_norms", "language_problem", "shipped_model"]

shipped_model = cache(Model.load)


@single_threaded_blas()
def find_conflicts(
    documents: Iterable[Document],
    k: int = 10,
    *,
    only: str | None = None,
    model: Model | None = None,
) -> list[Conflict]:
    """The `k` likeliest conflicts within each English document and between them, the likeliest first.

    `only` is `within` or `between`, to look for just those.
    """
    if only not in (None, "within", "between"):
        raise InputError(f"`only` is 'within' or 'between', not '{only}'.")
    model = model or shipped_model()
    contracts = [find_norms(document, model=model) for document in documents]
    if only == "between" and len(contracts) < 2:
        raise InputError("Conflicts between contracts need at least two contracts; give another one.")
    scored = (entry for pairs in _candidates(contracts, only) for entry in score_pairs(pairs, model, k))
    return [explain(*entry) for entry in nlargest(k, scored, key=lambda entry: entry[0])]


def find_norms(document: Document, *, model: Model | None = None) -> list[Norm]:
    """The norms of an English document, in their order, each with its modality and party."""
    if problem := language_problem(document):
        raise LanguageError(f"{document.source or document.id or 'The document'}: {problem}")
    return list(pick_norms(document, split_clauses(document.text), (model or shipped_model()).norms))


def language_problem(document: Document) -> str | None:
    lang = language_code(document.lang) or detect_language(document.text) or "en"
    if lang != "en":
        return f"Its language is '{lang}', and conflicts are found in English only; give an English version."
    return None


def _candidates(contracts: list[list[Norm]], only: str | None) -> Iterator[list[Pair]]:
    if only != "between":
        yield from map(pairs_within, contracts)
    if only != "within" and len(contracts) > 1:
        yield pairs_between(contracts)
