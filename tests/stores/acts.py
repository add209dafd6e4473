"""The documents that the store tests share."""

from dataclasses import replace

from crosslex import Document, read
from crosslex.shipped import CORPORA

DEMO = {lang: list(read(CORPORA / "demo" / f"{lang}.jsonl")) for lang in ("en", "es", "fr")}
BURIED = (
    "Article 90. Beekeepers shall register every hive, and report the theft of honey to the Zorblat office."
)
COD = "annual fishing quotas for cod"


def act(id, text="Lighthouse keepers shall clean the lantern every morning.", **fields):
    return Document(id=id, text=text, **{"lang": "en", **fields})


def long_act(id, clause=BURIED):
    """Some twenty passages, with one clause that no other document has."""
    texts = [document.text for document in DEMO["en"][10:]]
    return act(id, "\n".join([*texts[:14], clause, *texts[14:]]), title="Omnibus Act")


ACTS = [
    *(
        replace(document, metadata={"court": ["North", "South"][number % 2], "panel": [number % 3, 7]})
        for lang in ("en", "es")
        for number, document in enumerate(DEMO[lang][:10])
    ),
    act("undated", "Fishing vessels that catch cod shall keep a logbook.\nFines apply."),
    long_act("omnibus"),
]


def ids(hits):
    return [hit.id for hit in hits]


def contents(index):
    return in_order(index.export())


def in_order(documents):
    return sorted(documents, key=lambda document: (document.id, document.lang))
