"""Find the norms of English contracts that conflict with each other."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crosslex.plugins.conflicts.cli import register_commands
from crosslex.plugins.conflicts.pages import register_pages

if TYPE_CHECKING:
    from crosslex.plugins.conflicts.explain import Conflict
    from crosslex.plugins.conflicts.finder import find_conflicts, find_norms
    from crosslex.plugins.conflicts.model import Model
    from crosslex.plugins.conflicts.norms import Norm

__all__ = ["Conflict", "Model", "Norm", "find_conflicts", "find_norms", "register_commands", "register_pages"]


def __getattr__(name: str) -> Any:
    """The finder loads NumPy, which `crosslex --help` must not wait for."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.finder"), name)
