"""Training, the only part of the plug-in that needs PyTorch."""

from collections.abc import Callable

from crosslex.errors import needs_extra

with needs_extra("train"):
    import torch  # noqa: F401

Report = Callable[[str, int, int | None], None]


def silently(stage: str, done: int, total: int | None) -> None:
    """The progress report of a caller who wants none."""
