"""The plug-in loader. A plug-in is a module, named in an entry point, that defines any of the hooks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

GROUP = "crosslex.plugins"


def call_hook(hook: str, *arguments: object) -> dict[str, Any]:
    """Call `hook` in each plug-in that has it, and return the results by plug-in name."""
    from importlib.metadata import entry_points

    results = {}
    for entry_point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        with _reporting_failure(entry_point.name):
            if function := getattr(entry_point.load(), hook, None):
                results[entry_point.name] = function(*arguments)
    return results


@contextmanager
def _reporting_failure(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logging.getLogger("crosslex").warning("The plug-in '%s' is broken and was left out: %r", name, error)
