"""Refinement in `crosslex serve`: buttons under the hits of "more like this", and a page that learns from them."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from crosslex.errors import InputError
from crosslex.plugins.refine.records import Judgement

if TYPE_CHECKING:
    from crosslex.index import Index
    from crosslex.web import Form, Site

_PROPOSED_PAIRS = 24  # six to a reference


def register_pages(site: "Site") -> None:
    site.add_templates("refine", Path(__file__).parent)
    site.add_form(
        "/refine", "Refine", "refine/page.html", partial(_act, site.index), partial(_state, site.index)
    )
    site.add_hit_action(
        "/refine/judge", "refine/judge.html", partial(_judge, site.index), partial(_labels, site.index)
    )


def _labels(index: "Index", reference: str) -> dict[str, str]:
    from crosslex.plugins.refine.judging import judgements

    return {judged.b: judged.label for judged in judgements(index) if judged.a == reference}


def _judge(index: "Index", form: "Form") -> None:
    """An empty label takes the judgement back."""
    from crosslex.plugins.refine.judging import forget, record

    if (label := form.text("label")) not in ("similar", "not-similar", ""):
        raise InputError("The label must be 'similar' or 'not-similar'.")
    (record if label else forget)(index, [Judgement(form.text("a"), form.text("b"), label == "similar")])


def _act(index: "Index", form: "Form") -> dict[str, object]:
    from crosslex.plugins.refine.storage import undo
    from crosslex.plugins.refine.training import train

    return {"undone": undo(index)} if form.text("action") == "undo" else {"learned": train(index)}


def _state(index: "Index") -> dict[str, object]:
    from crosslex.plugins.refine.judging import judgements
    from crosslex.plugins.refine.proposing import propose
    from crosslex.plugins.refine.storage import status
    from crosslex.plugins.refine.training import FEWEST_JUDGEMENTS

    return {
        "judged": judgements(index),
        "fewest": FEWEST_JUDGEMENTS,
        "in_use": status(index),
        "references": {pair.a: pair.a_text for pair in propose(index, _PROPOSED_PAIRS)},
    }
