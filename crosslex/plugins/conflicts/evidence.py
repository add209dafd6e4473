"""Word-level and deontic evidence that two norms conflict. It is symmetric, and blind to their positions."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import fsum, sqrt

from crosslex.plugins.conflicts.deontic import Directive
from crosslex.plugins.conflicts.reading import Act, Reading
from crosslex.plugins.conflicts.words import content_stems

_OPPOSITE_WORDS = """before/after include/exclude inclusive/exclusive minimum/maximum more/less earlier/later
    increase/decrease accept/reject oral/written separately/together public/confidential keep/return
    keep/destroy temporary/perpetual"""
_OPPOSITES = [content_stems(pair) for pair in _OPPOSITE_WORDS.split()]


def clash(one: Directive, other: Directive) -> str:
    """`opposed` where one rules out what the other demands or allows, `weaker` for `may` against `must`."""
    if one.negated != other.negated:
        return "" if one.allows and other.allows else "opposed"
    return "weaker" if one.allows != other.allows else ""


@dataclass(frozen=True)
class Comparison:
    a: Reading
    b: Reading
    weights: Mapping[str, float]
    same_names: bool = True  # false where two contracts may call one party by different names

    def evidence(self) -> dict[str, float]:
        """First how alike the norms are, then what sets them at odds, then what reconciles them."""
        a, b = self.a, self.b
        cosine = self.cosine(a.terms, b.terms)
        covered = _overlap(a.terms - a.party - b.party, b.terms - a.party - b.party)
        _, one, other = self._aligned[0]
        clashes = self.clashes()
        strength = {clash(x, y): similarity for similarity, x, y in reversed(clashes)}
        values, opposites = self.differing_values(), self.has_opposites()
        # Where the year differs and so does the price, each year has its own price.
        one_value = len(values) == 1 and not self.parties_differ()
        parallel = self._is_parallel() and not opposites
        agree = not (clashes or (one_value and not parallel) or opposites)
        return {
            "cosine": cosine,
            "covered": covered,
            "phrases": _overlap(a.bigrams, b.bigrams),
            "unshared": min(self._mass(a.terms ^ b.terms) / 6, 1),
            "apart": min(len(a.terms - b.terms), len(b.terms - a.terms), 10) / 10,
            "same verb": one.verb == other.verb != "",
            "same subject": self.cosine(one.subject, other.subject),
            "opposed": strength.get("opposed", 0),
            "opposed and covered": ("opposed" in strength) * covered,
            "weaker": strength.get("weaker", 0),
            "one value": (one_value and not parallel) * cosine,
            "opposite words": opposites * cosine,
            "conditions": (a.conditions != b.conditions) * cosine,
            "hedged": (agree and self._is_hedged()) * cosine,
            "no clash": agree * cosine,
            "restated": agree and (a.terms, a.qualifiers) == (b.terms, b.qualifiers),
            "parallel": parallel * cosine,
            "exception": bool(clashes) and self._may_be_excepted(),
            "several values": len(values) > 1,
            "other party": self.parties_differ(),
            "subordinate": one.directive.subordinate or other.directive.subordinate,
            "definition": "mean" in (one.verb, other.verb),
            "no modal": not (a.has_modal and b.has_modal),
        }

    def cosine(self, one: Set[str], other: Set[str]) -> float:
        shared = self._mass(one & other)
        return shared and shared / sqrt(self._mass(one) * self._mass(other))

    def clashes(self) -> list[tuple[float, Directive, Directive]]:
        """The counterparts that clash, the closest first, but for those far less close than the best."""
        if self.parties_differ() or self._is_excepted():
            return []
        return [
            (similarity, one.directive, other.directive)
            for similarity, one, other in self._aligned
            if clash(one.directive, other.directive) and similarity >= self._aligned[0][0] / 2
        ]

    def differing_values(self) -> list[str]:
        """The kinds of value that both norms state, and state differently."""
        a, b = self.a.values, self.b.values
        return [kind for kind in sorted(a.keys() & b.keys()) if a[kind] - b[kind] and b[kind] - a[kind]]

    def has_opposites(self) -> bool:
        only_a, only_b = self.a.terms - self.b.terms, self.b.terms - self.a.terms
        return only_a | only_b == {"non"} or any(
            any(x in one and y in other for x, y in _OPPOSITES)
            or any(prefix + term in other for term in one for prefix in ("non", "un", "in", "ir"))
            for one, other in ((only_a, only_b), (only_b, only_a))
        )

    def parties_differ(self) -> bool:
        a, b = self.a.party, self.b.party
        return self.same_names and not (a <= b or b <= a)

    def _is_parallel(self) -> bool:
        """Whether one wording is used for two things, as in `the hardware fee` and `the software fee`."""
        a, b = self.a, self.b
        return any(
            a.slots[key] not in b.terms and b.slots[key] not in a.terms for key in a.slots.keys() & b.slots
        )

    def _is_excepted(self) -> bool:
        """Whether one norm allows just what the other's exception leaves open."""
        return any(
            one.acts[0].directive.negated != other.acts[0].directive.negated
            and len(one.exception & (other.terms - other.exception)) > len(one.exception) / 2
            for one, other in ((self.a, self.b), (self.b, self.a))
        )

    def _is_hedged(self) -> bool:
        """Whether only one has a `may` that no clash accounts for, as in `may be entitled`."""
        differ = ("may" in self.a.qualifiers) != ("may" in self.b.qualifiers)
        return differ and not any(clash(one.directive, other.directive) for _, one, other in self._aligned)

    def _may_be_excepted(self) -> bool:
        """`Not without consent` leaves room for a norm that sets conditions, but not for a bare `may`."""
        return self.a.exception != self.b.exception and any(
            one.exception and (other.conditions or one.exception & other.terms)
            for one, other in ((self.a, self.b), (self.b, self.a))
        )

    def _mass(self, terms: Set[str]) -> float:
        return fsum(self.weights.get(term, 0) ** 2 for term in terms)

    @cached_property
    def _aligned(self) -> list[tuple[float, Act, Act]]:
        """Each directive with its counterpart in the other norm, the closest first."""
        scored = [
            (0.75 * self.cosine(one.stems, other.stems) + 0.25 * (one.verb == other.verb != ""), one, other)
            for one, other in product(self.a.acts, self.b.acts)
        ]
        aligned: list[tuple[float, Act, Act]] = []
        for entry in sorted(scored, key=lambda e: (-e[0], clash(e[1].directive, e[2].directive))):
            if all(entry[1] is not one and entry[2] is not other for _, one, other in aligned):
                aligned.append(entry)
        return aligned


def _overlap(one: Set[object], other: Set[object]) -> float:
    """The share of the smaller set that the other has too."""
    return len(one & other) / (min(len(one), len(other)) or 1)
