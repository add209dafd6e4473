"""Labelled sentences and contracts, and how a known conflict is recognised among a contract's norms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.conflicts.clauses import Clause, split_clauses
from crosslex.plugins.conflicts.words import words
from crosslex.readers import read_rows

_SAME_SENTENCE = 0.7  # sentence splitters disagree, so most words in common is enough


@dataclass(frozen=True)
class KnownConflict:
    a: str
    b: str
    contract: str  # a document's id or file name; empty to look in every document

    def likeness(self, one: str, other: str) -> float:
        """Zero unless these are its two sentences; 1 where they are so word for word."""
        return max(likeness(self.a, x) * likeness(self.b, y) for x, y in ((one, other), (other, one)))


@dataclass(frozen=True)
class LabelledContract:
    document: Document
    clauses: list[Clause]
    conflicts: list[KnownConflict]


def read_conflicts(path: Path) -> list[KnownConflict]:
    return [
        KnownConflict(str(row["a"]), str(row["b"]), str(row.get("contract") or "").strip())
        for line, row in read_rows(path, ["a", "b"])
        if _has_label(row, "conflict", f"{path}, line {line}")
    ]


def read_sentences(path: Path) -> list[tuple[str, bool]]:
    """Each sentence, with whether it is a norm."""
    rows = read_rows(path, ["text", "label"])
    return [(str(row["text"]), _has_label(row, "norm", f"{path}, line {line}")) for line, row in rows]


def label_contracts(documents: Sequence[Document], known: Sequence[KnownConflict]) -> list[LabelledContract]:
    contracts = []
    for document in documents:
        names = "", document.id, Path(document.source).name
        conflicts = [conflict for conflict in known if conflict.contract in names]
        contracts.append(LabelledContract(document, split_clauses(document.text), conflicts))
    return contracts


def likeness(one: str, other: str) -> float:
    """The Jaccard similarity of two sentences' words, or zero where they are not the same sentence."""
    x, y = _word_set(one), _word_set(other)
    jaccard = len(x & y) / (len(x | y) or 1)
    return jaccard if jaccard >= _SAME_SENTENCE else 0


@lru_cache(maxsize=20_000)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(words(text))


def _has_label(row: dict[str, Any], name: str, place: str) -> bool:
    label = "-".join(words(str(row.get("label", name))))
    if label in (name, "1", "true", "yes"):
        return True
    if label in (f"non-{name}", "0", "false", "no"):
        return False
    raise InputError(f"{place}: the label '{row['label']}' is unknown; write '{name}' or 'non-{name}'.")
