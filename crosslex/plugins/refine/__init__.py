"""Turn judgements of which acts are similar into better search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crosslex.plugins.refine.cli import register_commands
from crosslex.plugins.refine.pages import register_pages
from crosslex.plugins.refine.records import Figures, Judgement, Proposal, Recipe, Report

if TYPE_CHECKING:
    from crosslex.plugins.refine.judging import forget, judgements, read_judgements, record
    from crosslex.plugins.refine.proposing import propose
    from crosslex.plugins.refine.storage import load_reranker, status, undo
    from crosslex.plugins.refine.training import after_training, train

__all__ = [
    "Figures",
    "Judgement",
    "Proposal",
    "Recipe",
    "Report",
    "after_training",
    "forget",
    "judgements",
    "load_reranker",
    "propose",
    "read_judgements",
    "record",
    "register_commands",
    "register_pages",
    "status",
    "train",
    "undo",
]

_MODULE_OF = {
    **dict.fromkeys(["forget", "judgements", "read_judgements", "record"], "judging"),
    **dict.fromkeys(["load_reranker", "status", "undo"], "storage"),
    **dict.fromkeys(["after_training", "train"], "training"),
    "propose": "proposing",
}


def __getattr__(name: str) -> Any:
    """Whatever needs NumPy, two of the hooks included, is loaded on first use."""
    if module := _MODULE_OF.get(name):
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
