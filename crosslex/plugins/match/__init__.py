"""Recommend, for each clause of a contract, the chapters of a commentary that bear on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crosslex.plugins.match.cli import register_commands
from crosslex.plugins.match.method import Method
from crosslex.plugins.match.pages import register_pages
from crosslex.plugins.match.results import Contribution, Hit, Match
from crosslex.plugins.match.splitting import split

if TYPE_CHECKING:
    from crosslex.plugins.match.evaluation import evaluate
    from crosslex.plugins.match.ranking import match
    from crosslex.plugins.match.synonyms import extend_thesaurus

__all__ = [
    "Contribution",
    "Hit",
    "Match",
    "Method",
    "evaluate",
    "extend_thesaurus",
    "match",
    "register_commands",
    "register_pages",
    "split",
]

# These load NumPy, which `crosslex --help` must not wait for.
_LATE = {"evaluate": "evaluation", "extend_thesaurus": "synonyms", "match": "ranking"}


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_LATE[name]}"), name)
