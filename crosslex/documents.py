"""The records that readers produce."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

MAX_DOCUMENT_CHARACTERS = 30_000_000

Progress = Callable[[str, int, int | None], None]  # the stage, how much is done, and of how much if known


@dataclass(frozen=True, kw_only=True)
class Document:
    """One edition of an act. The same `id` in another `lang` is another edition."""

    id: str = ""
    lang: str = ""
    title: str = ""
    text: str
    labels: tuple[str, ...] = ()
    date: str = ""  # YYYY-MM-DD, or YYYY-MM or YYYY where no more is known
    url: str = ""
    source: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Skipped:
    """An input that was left out, and why."""

    source: str
    reason: str
    line: int | None = None

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.reason}"


def log_skipped(skipped: Skipped) -> None:
    """What happens to a skipped input unless the caller asks for something else."""
    logging.getLogger("crosslex").warning("Skipped %s", skipped)


def ignore_progress(stage: str, done: int, total: int | None) -> None:
    pass
