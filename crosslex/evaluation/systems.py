"""The systems that can be measured, as they are named: `lda`, `lda:no-rerank,topics=500`, `tfidf`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosslex.errors import InputError
from crosslex.options import Candidates
from crosslex.settings import ModelName, Settings
from crosslex.topics.distances import DISTANCES

RANDOM, TFIDF, ENCODER = "random", "tfidf", "encoder"
DEFAULT_SYSTEMS = (*map(str, ModelName), TFIDF, RANDOM)

_SWITCHES: dict[str, tuple[str, Any]] = {
    "no-rerank": ("rerank", False),
    "rerank": ("rerank", True),
    "labels": ("labels", True),
    "all-synsets": ("filter_synsets", False),
    "filter-synsets": ("filter_synsets", True),
}
_CHOICES = {"candidates": list(map(str, Candidates)), "distance": list(DISTANCES)}
# The type of each setting that takes a value. Those without a default are sizes.
_SETTINGS: dict[str, Any] = {
    name: type(1 if default is None else default)
    for name, default in vars(Settings()).items()
    if name != "model" and not isinstance(default, bool)
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is built. Systems that differ only in how they search share it."""

    kind: str  # a model, or a baseline
    settings: Settings | None = None
    labels: bool = False  # whether it learns from labels
    thesaurus: Path | None = None
    encoder: str = ""
    words_only: bool = False  # `tfidf:words` does without numbers and citations


@dataclass(frozen=True, kw_only=True)
class System:
    name: str
    recipe: Recipe
    rerank: bool = True
    candidates: str = Candidates.auto
    distance: str | None = None  # ranks by an exact distance between topic distributions instead

    @classmethod
    def named(cls, name: str, *, rerank: bool = True, thesaurus: Path | None = None) -> "System":
        kind, _, rest = (part.strip() for part in name.partition(":"))
        if (kind := kind.lower()) == ENCODER and rest:
            return cls(name=name, recipe=Recipe(kind=ENCODER, encoder=rest))
        if "/" in name or Path(name, "modules.json").is_file():
            return cls(name=name, recipe=Recipe(kind=ENCODER, encoder=name))
        if (kind := kind.replace("tf-idf", TFIDF)) in (RANDOM, TFIDF) and (
            not rest or (kind, rest) == (TFIDF, "words")
        ):
            return cls(name=name, recipe=Recipe(kind=kind, words_only=bool(rest)))
        if kind not in list(ModelName):
            raise InputError(
                f"There is no system '{name}'; choose from {', '.join(DEFAULT_SYSTEMS)} and encoder:MODEL."
            )
        options = dict(_option(text.strip().lower()) for text in rest.split(",") if text.strip())
        searching = {key: options.pop(key) for key in _CHOICES if key in options}
        searching["rerank"] = options.pop("rerank", rerank)
        labels = options.pop("labels", kind == ModelName.labeled_lda)
        recipe = Recipe(
            kind=kind, settings=Settings(model=kind, **options), labels=labels, thesaurus=thesaurus
        )
        return cls(name=name, recipe=recipe, **searching)


def _option(text: str) -> tuple[str, Any]:
    if text in _SWITCHES:
        return _SWITCHES[text]
    name, _, value = (part.strip() for part in text.partition("="))
    if (key := name.replace("-", "_")) in _CHOICES:
        if value not in _CHOICES[key]:
            raise InputError(f"There is no {name} '{value}'; choose from {', '.join(_CHOICES[key])}.")
        return key, value
    if key not in _SETTINGS:
        known = [*_SWITCHES, *(f"{key.replace('_', '-')}=" for key in (*_CHOICES, *_SETTINGS))]
        raise InputError(f"A system has no option '{text}'; choose from {', '.join(known)}.")
    try:
        return key, _SETTINGS[key](value)
    except ValueError as error:
        raise InputError(f"The option '{name}' of a system cannot be '{value}' ({error}).") from error
