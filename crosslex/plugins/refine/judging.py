"""Judgements: read from a file, and kept with the index whatever becomes of the network or the documents."""

import json
import os
import re
from collections.abc import Collection, Iterable
from typing import Any

from crosslex.documents import Skipped
from crosslex.entries import act_number
from crosslex.errors import InputError, NotFoundError
from crosslex.index import Index
from crosslex.plugins.refine.records import Judgement, check_format
from crosslex.readers import read_rows
from crosslex.readers.rows import cell_text
from crosslex.stores.base import View, read_from
from crosslex.text.stems import fold

ATTACHMENT, FORMAT = "refine-judgements", 1
MOST_JUDGEMENTS = 200_000

_SIMILAR = "similar", "similaire", "semelhante", "ahnlich", "relevant", "related"
_YES = "yes", "y", "true", "1", "si", "oui", "sim", "ja", "verdadero", "vrai", "verdadeiro", "wahr"
_NO = "no", "n", "false", "0", "-1", "non", "nao", "nein", "falso", "faux", "falsch"
_NEGATIONS = "not", "non", "no", "nao", "nicht", "pas", "dis", "un", "ir"
_LABELS = {
    **dict.fromkeys((*_SIMILAR, *_YES), True),
    **dict.fromkeys((*_NO, *(negation + word for negation in _NEGATIONS for word in _SIMILAR)), False),
}


def read_judgements(path: str | os.PathLike[str]) -> list[Judgement]:
    """The rows of a CSV or JSON Lines file with `a`, `b` and `label`. An empty label is not yet judged."""
    found: dict[tuple[str, str], tuple[int, bool]] = {}
    for count, (line, row) in enumerate(read_rows(path, ["a", "b"]), 1):
        _check_count(count)
        pair, label = (cell_text(row["a"]), cell_text(row["b"])), cell_text(row.get("label"))
        if not label:
            continue
        # Hyphens, underscores and spaces between words vary; the sign of -1 must stay.
        similar = _LABELS.get(re.sub(r"(?<=[a-z])[\W_]+", "", fold(label[:50])))
        if similar is None:
            problem = f"The label {label[:50]!r} is unknown; write 'similar' or 'not-similar'."
        elif pair[0] == pair[1]:
            problem = f"It pairs '{pair[0]}' with itself; remove the row."
        elif (earlier := found.setdefault(pair, (line, similar)))[1] != similar:
            problem = f"It contradicts line {earlier[0]}; keep one label for the pair."
        else:
            continue
        raise InputError(str(Skipped(str(path), problem, line)))
    if not found:
        raise InputError(f"No row of {path} has a 'label'; fill that column with 'similar' or 'not-similar'.")
    return [Judgement(*pair, similar) for pair, (_, similar) in found.items()]


def judgements(index: Index) -> list[Judgement]:
    """All that were recorded, oldest first."""
    return merged(index.attachment(ATTACHMENT), ())


def record(index: Index, new: Iterable[Judgement]) -> None:
    """Keep these judgements with the index. One of a pair that was judged before replaces the earlier."""
    new = checked(index, new)
    index.attach(ATTACHMENT, lambda content: _encoded(merged(content, new)))


def forget(index: Index, unwanted: Iterable[Judgement]) -> int:
    """Erase the judgements of these pairs, whatever their labels. Returns how many there were."""
    pairs, erased = {(judgement.a, judgement.b) for judgement in unwanted}, 0

    def without(content: bytes | None) -> bytes | None:
        nonlocal erased
        held = merged(content, ())
        kept = [judgement for judgement in held if (judgement.a, judgement.b) not in pairs]
        erased = len(held) - len(kept)
        return _encoded(kept)

    index.attach(ATTACHMENT, without)
    return erased


def checked(index: Index, new: Iterable[Judgement]) -> list[Judgement]:
    """The judgements, if each id is of an indexed act or of one that was judged before it was removed."""
    new = list(new)
    for judgement in new:
        if judgement.similar not in (True, False):
            raise InputError(f"A judgement's `similar` is True or False, not {judgement.similar!r}.")
        if judgement.a == judgement.b:
            raise InputError(f"'{judgement.a}' is paired with itself; judge two different acts.")
    new = [Judgement(str(judgement.a), str(judgement.b), bool(judgement.similar)) for judgement in new]
    known = read_from(index.store, lambda view: indexed_ids(view, ids_of(new)), whole=False)
    known |= set(ids_of(judgements(index)))
    if unknown := [id for id in ids_of(new) if id not in known]:
        others = f" (nor {len(unknown) - 1:,} more of the ids)" if unknown[1:] else ""
        raise NotFoundError(
            f"No document has the id '{unknown[0][:200]}'{others}, so nothing was recorded; "
            "'crosslex export' lists the ids."
        )
    return new


def merged(content: bytes | None, new: Iterable[Judgement]) -> list[Judgement]:
    stored: Any = json.loads(content) if content else {"format": FORMAT, "judgements": []}
    check_format(stored["format"], FORMAT)
    verdicts = {(a, b): similar for a, b, similar in stored["judgements"]}
    verdicts.update(((judgement.a, judgement.b), judgement.similar) for judgement in new)
    _check_count(len(verdicts))
    return [Judgement(*pair, similar) for pair, similar in verdicts.items()]


def ids_of(judged: Iterable[Judgement]) -> list[str]:
    return list(dict.fromkeys(id for judgement in judged for id in (judgement.a, judgement.b)))


def indexed_ids(view: View, ids: Collection[str]) -> set[str]:
    return {heading.document.id for heading in view.headings([act_number(id) for id in ids])}


def _encoded(judged: list[Judgement]) -> bytes | None:
    rows = [(judgement.a, judgement.b, judgement.similar) for judgement in judged]
    return json.dumps({"format": FORMAT, "judgements": rows}).encode() if rows else None


def _check_count(count: int) -> None:
    if count > MOST_JUDGEMENTS:
        raise InputError(f"That is more than the limit of {MOST_JUDGEMENTS:,} judgements; give fewer.")
