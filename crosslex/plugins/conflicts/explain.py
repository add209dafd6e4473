"""A scored pair as a reader needs it: the kind of conflict, and the words that differ."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from scipy.special import expit

from crosslex.plugins.conflicts.deontic import Directive
from crosslex.plugins.conflicts.evidence import Comparison
from crosslex.plugins.conflicts.norms import Norm
from crosslex.plugins.conflicts.pairs import Pair
from crosslex.plugins.conflicts.words import NUMBERING, WORD, plain


class ConflictType(StrEnum):
    modality = "modality"
    value = "value"
    condition = "condition"
    object = "object"
    party = "party"


@dataclass(frozen=True, kw_only=True)
class Side(Norm):
    """A norm, and the spans of its `text` that the other norm lacks."""

    differences: tuple[tuple[int, int], ...]

    @property
    def differing_words(self) -> list[str]:
        return [plain(self.text[start:end]) for start, end in self.differences]

    @property
    def caption(self) -> str:
        """Where the norm stands, and what it is."""
        path = Path(self.source)
        name = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else self.source
        # A file that holds one contract gives it a made-up id, which tells the reader nothing.
        made_up = re.fullmatch(rf"{re.escape('_'.join(path.stem.split()))}-[0-9a-f]{{8}}", self.document)
        place = filter(None, [name, "" if made_up else self.document, f"line {self.line}"])
        party = self.party and f" for {self.party}"
        return f"{', '.join(place)}, characters {self.start}-{self.end}: {self.modality}{party}"

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The whole text on one line, in stretches, each with whether it differs."""
        edges = [0, *chain.from_iterable(self.differences), len(self.text)]
        for number, (start, end) in enumerate(pairwise(edges)):
            yield re.sub(r"\s+", " ", self.text[start:end]), number % 2 == 1


@dataclass(frozen=True, kw_only=True)
class Conflict:
    a: Side
    b: Side
    score: float  # from 0 to 1
    type: ConflictType
    reason: str  # such as `permission against prohibition`

    def as_record(self) -> dict[str, Any]:
        """A line of `--format jsonl`."""
        record = {
            "a": self.a.text,
            "b": self.b.text,
            "score": self.score,
            "type": self.type,
            "reason": self.reason,
        }
        for name, side in ("a", self.a), ("b", self.b):
            details = asdict(side) | {"differences": side.differing_words}
            record |= {f"{name}_{key}": value for key, value in details.items() if key != "text"}
        return record


def explain(logit: float, pair: Pair) -> Conflict:
    kind, reason = diagnose(pair.comparison)
    a, b = _sides(pair.a, pair.b)
    return Conflict(a=a, b=b, score=round(float(expit(logit)), 4), type=kind, reason=reason)


def diagnose(comparison: Comparison) -> tuple[ConflictType, str]:
    if comparison.parties_differ():
        return ConflictType.party, "different parties"
    if clashes := comparison.clashes():
        return ConflictType.modality, " against ".join(map(_name, clashes[0][1:]))
    if kinds := comparison.differing_values():
        return ConflictType.value, f"different {' and '.join(kinds)}"
    if comparison.a.conditions != comparison.b.conditions:
        return ConflictType.condition, "different conditions"
    return ConflictType.object, "opposite words" if comparison.has_opposites() else "different terms"


def _name(directive: Directive) -> str:
    return "permission not to" if directive.allows and directive.negated else directive.modality


def _sides(*norms: Norm) -> Iterator[Side]:
    unnumbered = (NUMBERING.sub(lambda number: " " * len(number[0]), norm.text) for norm in norms)
    a, b = (list(WORD.finditer(text)) for text in unnumbered)
    matcher = SequenceMatcher(
        None, [w[0].casefold() for w in a], [w[0].casefold() for w in b], autojunk=False
    )
    changes = [change[1:] for change in matcher.get_opcodes() if change[0] != "equal"]
    ranges = [change[:2] for change in changes], [change[2:] for change in changes]
    for norm, tokens, changed in zip(norms, (a, b), ranges, strict=True):
        spans = ((tokens[first].start(), tokens[last - 1].end()) for first, last in changed if first < last)
        yield Side(**asdict(norm), differences=tuple(_widened(norm.text, *span) for span in spans))


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """With the signs that belong to a number, as in `$12` and `five (5%)`."""
    start -= text.endswith(("$", "€", "£"), 0, start)
    end += text.startswith("%", end)
    return start, end + (text.startswith(")", end) and "(" in text[start:end])
