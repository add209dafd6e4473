"""The two labelled collections that search is measured on."""

import hashlib

from benchmarks.data import DATA
from crosslex import Document, read

EUROVOC = DATA / "eurovoc" / "descriptors.jsonl.xz"


def acquis4() -> list[Document]:
    """277 acts, each in English, Spanish, French and Portuguese."""
    return list(read(*(DATA / "acquis4" / f"{lang}.jsonl.xz" for lang in ("en", "es", "fr", "pt"))))


def eurlex() -> list[Document]:
    """1,123 labelled acts, each in English or in French, so that no text has a translation."""
    return [
        document
        for document in read(*(DATA / "eurlex" / f"{lang}.jsonl.xz" for lang in ("en", "fr")))
        if document.labels
        and document.lang == ("en", "fr")[int(hashlib.sha1(document.id.encode()).hexdigest(), 16) % 2]
    ]


COLLECTIONS = {"acquis4": acquis4, "eurlex": eurlex}
