"""The page of `crosslex serve` that checks contracts for conflicts."""

from pathlib import Path
from typing import TYPE_CHECKING

from crosslex.errors import InputError

if TYPE_CHECKING:
    from crosslex.web import Form, Site

SHOWN_CONFLICTS = 20
MOST_CONTRACTS = 100


def register_pages(site: "Site") -> None:
    site.add_templates("conflicts", Path(__file__).parent)
    site.add_form("/conflicts", "Conflicts", "conflicts/page.html", _check)


def _check(form: "Form") -> dict[str, object]:
    from crosslex.plugins.conflicts.finder import find_conflicts

    contracts = form.documents("contract", verbatim=True)
    if len(contracts) > MOST_CONTRACTS:
        raise InputError(f"That is more than the limit of {MOST_CONTRACTS} contracts; check fewer at a time.")
    return {"conflicts": find_conflicts(contracts, SHOWN_CONFLICTS), "contracts": contracts}
