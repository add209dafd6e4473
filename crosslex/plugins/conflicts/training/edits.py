"""Extra training pairs, made by rule: a contract's own norm beside a conflicting or a harmless rewrite."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from crosslex.plugins.conflicts.deontic import read_directives

_SHARE_REWRITTEN = 0.25
_MODAL = re.compile(
    r"\b(?:shall|will|must|may)( not)?\b(?! (?:be|have) (?:entitled|the right|required|no)\b)"
)
_QUANTITY = re.compile(r"(?:[\w-]+ \(\d+\)|\b\d+)(?= (?:business )?(?:day|month|year)|%)|(?<=\$)[\d,]*\d")
_LONG_WORD = re.compile(
    r"\b(?!shall|right|required|entitled|permitted|month|year|without|unless|except)[a-z]{5,}"
)
_PHRASES = {
    "obligation": ["shall", "will", "must", "is required to", "agrees to"],
    "permission": ["may", "can", "is entitled to", "has the right to"],
    "prohibition": ["shall not", "must not", "may not", "is not permitted to"],
}


def rewrites(norm: str, contract: Sequence[str], random: Random) -> Iterator[tuple[str, bool]]:
    """Rewrites of a norm, each with whether it conflicts with the norm."""
    other = random.choice(contract)
    candidates = [(_exception_granted(norm), False)]
    if quantity := _QUANTITY.search(norm):
        changed = _replace(norm, quantity, str(random.randrange(101, 170)))
        candidates.append((_shorten(changed, random, keep=quantity.end()), True))
        candidates.append((_reworded(changed, other, random), True))
        candidates.append((_about_other_matter(changed, other, random), False))
    if random.random() < _SHARE_REWRITTEN:
        flipped = _with_modality(norm, random, same=False)
        harmless = [
            _with_modality(norm, random, same=True),
            _for_other_party(random.choice([norm, flipped or norm]), other),
            _about_other_matter(random.choice([norm, flipped or norm]), other, random),
        ]
        candidates += [
            (flipped and random.choice([flipped, _reworded(flipped, other, random)]), True),
            (random.choice(harmless), False),
        ]
    return ((text, conflict) for text, conflict in candidates if text and text != norm)


def _with_modality(norm: str, random: Random, same: bool) -> str | None:
    if not (modal := _MODAL.search(norm)):
        return None
    own = "prohibition" if modal[1] else "permission" if modal[0] == "may" else "obligation"
    modality = random.choice([name for name in _PHRASES if (name == own) == same])
    edited = _replace(norm, modal, random.choice(_PHRASES[modality]))
    # In `neither party shall`, `may` would change nothing.
    if (_modalities(edited) == _modalities(norm)) != same:
        return None
    return _shorten(edited, random, keep=modal.end())


def _modalities(norm: str) -> list[str]:
    return [directive.modality for directive in read_directives(norm)]


def _for_other_party(norm: str, other_norm: str) -> str | None:
    party, other = (read_directives(text)[0].party for text in (norm, other_norm))
    if (
        not (party[:1].isupper() and other[:1].isupper())
        or "part" in (party + other).lower()
        or party == other
    ):
        return None
    return other.join(piece.replace(other, party) for piece in norm.split(party))


def _about_other_matter(norm: str, other: str, random: Random) -> str | None:
    own, foreign = list(_LONG_WORD.finditer(norm))[1:], _LONG_WORD.findall(other)
    return _replace(norm, random.choice(own), random.choice(foreign)) if own and foreign else None


def _reworded(norm: str, other: str, random: Random) -> str:
    """A rough stand-in for a paraphrase: some words go, and another comes."""
    kept = _LONG_WORD.sub(lambda word: word[0] if random.random() < 0.7 else "", norm)
    return " ".join([*kept.rstrip(".").split(), *_LONG_WORD.findall(other)[-1:]]) + "."


def _exception_granted(norm: str) -> str | None:
    found = re.fullmatch(r"(.*?)\b(?:shall|may|will) not\b(.*?)\bwithout\b(?! limit)(.*)", norm)
    return found and f"{found[1]}may{found[2]}with{found[3]}"


def _replace(text: str, match: re.Match[str], replacement: str) -> str:
    return text[: match.start()] + replacement + text[match.end() :]


def _shorten(text: str, random: Random, keep: int) -> str:
    """Half of the time, end the text some words after position `keep`."""
    head, tail = text[:keep], text[keep:].split(" ")
    if random.random() < 0.5 or len(tail) < 10:
        return text
    return head + " ".join(tail[: random.randint(8, len(tail))]).rstrip(".,;") + "."
