"""The refinement as the index keeps it."""

import logging
from dataclasses import asdict, dataclass

from crosslex.arrays import Array, pack, unpack
from crosslex.index import Index
from crosslex.plugins.refine.concepts import ConceptVectors
from crosslex.plugins.refine.records import Figures, Recipe, Report, check_format
from crosslex.plugins.refine.refiner import Refiner, fingerprint
from crosslex.stores.base import read_from

ATTACHMENT, FORMAT = "refine", 1


@dataclass(frozen=True)
class Refinement:
    report: Report
    words: ConceptVectors | None  # kept, so that retraining needs neither their file nor gensim
    refiner: Refiner | None  # None while it does not help the present model

    def packed(self) -> bytes:
        arrays: dict[str, Array] = {}
        notes = {"format": FORMAT, "report": asdict(self.report)}
        if self.words:
            arrays |= {"words": self.words.concepts, "word_vectors": self.words.vectors}
        if refiner := self.refiner:
            notes |= {"model": refiner.model, "length": refiner.length}
            arrays |= {"concepts": refiner.shifts.concepts, "shifts": refiner.shifts.vectors.astype("f2")}
            arrays |= {"axes": refiner.axes, "layers": refiner.layers}
        return b"".join(pack(arrays, notes))

    @classmethod
    def unpacked(cls, content: bytes) -> "Refinement":
        arrays, notes = unpack(content)
        check_format(notes["format"], FORMAT)
        fields = notes["report"]
        figures = {name: Figures(**fields[name]) for name in ("before", "after")}
        report = Report(**fields | figures | {"recipe": Recipe(**fields["recipe"])})
        words = ConceptVectors(arrays["words"], arrays["word_vectors"]) if "words" in arrays else None
        if "model" not in notes:
            return cls(report, words, None)
        refiner = Refiner(
            model=notes["model"],
            length=notes["length"],
            words=words,
            axes=arrays["axes"],
            shifts=ConceptVectors(arrays["concepts"], arrays["shifts"]),
            layers=arrays["layers"],
        )
        return cls(report, words, refiner)


def stored(index: Index) -> Refinement | None:
    content = index.attachment(ATTACHMENT)
    return Refinement.unpacked(content) if content else None


def suits(refiner: Refiner | None, index: Index) -> bool:
    model = read_from(index.store, lambda view: view.model())
    return bool(refiner and model and fingerprint(model) == refiner.model)


def status(index: Index) -> Report | None:
    """The report of the refinement that `search` is using, if it uses one."""
    refinement = stored(index)
    return refinement.report if refinement and suits(refinement.refiner, index) else None


def undo(index: Index) -> bool:
    """Return to plain search, and keep the judgements. Returns whether there was a refinement."""
    if refined := index.attachment(ATTACHMENT) is not None:
        index.attach(ATTACHMENT, lambda _: None)
    return refined


def load_reranker(index: Index) -> Refiner | None:
    refiner = refinement.refiner if (refinement := stored(index)) else None
    if refiner and not suits(refiner, index):
        logging.getLogger("crosslex").warning(
            "The refinement was made for an earlier model and is not applied; 'crosslex refine' renews it."
        )
    return refiner
