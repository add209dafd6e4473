"""Trains the model when it is due, and gives pending documents their entries."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from crosslex.documents import Document, Progress
from crosslex.errors import InputError
from crosslex.settings import Settings
from crosslex.stores.attachments import SETTINGS, THESAURUS, WRITTEN, stored_settings, stored_thesaurus
from crosslex.stores.base import Change, Heading, View
from crosslex.text.lexicon import lexicon
from crosslex.thesaurus import Thesaurus
from crosslex.threads import in_threads, map_in_threads
from crosslex.topics.model import Model
from crosslex.topics.sample import MOST_DOCUMENTS, Sample, enough_of
from crosslex.writing.intake import in_batches, plain

WELL_KNOWN_LANGUAGE = 1000  # documents
LEAST_GROWTH = 20


def configure(change: Change, settings: Mapping[str, Any], thesaurus: Thesaurus | None) -> bool:
    """Keep these changes to the settings, and the thesaurus. Returns whether the model must follow."""
    given = {name: value for name, value in settings.items() if value is not None}
    stored = stored_settings(change)
    if unknown := sorted(given.keys() - vars(stored)):
        raise InputError(f"There is no setting '{unknown[0]}'; choose from {', '.join(vars(stored))}.")
    # Sizes that were chosen for one model do not suit another.
    base = stored if given.get("model", stored.model) == stored.model else Settings()
    changed = False
    for name, record in (SETTINGS, replace(base, **given)), (THESAURUS, thesaurus):
        content = json.dumps(vars(record), sort_keys=True, default=plain).encode() if record else None
        if content and content != change.attachment(name):
            change.attach(name, content)
            changed = True
    return changed


def count_written(change: Change, documents: int) -> int:
    """Add to the number of documents written since training, and return it."""
    total = int(change.attachment(WRITTEN) or 0) + documents
    if documents:
        change.attach(WRITTEN, str(total).encode())
    return total


def is_stale(model: Model, counts: Mapping[str, int], written: int) -> bool:
    """Whether the collection has doubled or turned over, a language is new or has outgrown what was seen of it,
    or the lexicons have changed."""
    for lang, count in counts.items():
        known = model.trained_on.get(lang, 0)
        outgrown = known < WELL_KNOWN_LANGUAGE and count >= max(2 * known, known + LEAST_GROWTH)
        if not known or outgrown or model.lexicons[lang] != lexicon(lang).version:
            return True
    return written >= sum(model.trained_on.values())


def retrain(change: Change, progress: Progress) -> None:
    from crosslex.topics.training import train

    change.reserve_training()
    settings, counts = stored_settings(change), dict(change.counts())
    wanted = settings.sample or 0
    chosen = (enough_of(change.sample(lang, max(MOST_DOCUMENTS, wanted)), wanted) for lang in sorted(counts))
    samples = map_in_threads(Sample.of, chosen)
    change.replace_model(
        train(samples, counts, settings, stored_thesaurus(change), progress) if counts else None
    )
    change.attach(WRITTEN, None)


def encode_pending(change: Change, progress: Progress) -> None:
    if not (model := change.model()):
        return
    (total, documents), done = change.pending(), 0
    groups = (group for batch in in_batches(documents) for group in _by_language(batch))
    for group, entries in in_threads(model.encode, groups):
        change.put_entries(group, entries)
        progress("Indexing", done := done + len(group), total)


def _by_language(documents: list[Document]) -> list[list[Document]]:
    groups = defaultdict(list)
    for document in documents:
        groups[document.lang].append(document)
    return list(groups.values())


def copy_into(change: Change, view: View, progress: Progress) -> None:
    for name in view.attachments():
        change.attach(name, view.attachment(name))
    done, total = 0, sum(view.counts().values())
    for batch in in_batches(view.documents()):
        change.put([Heading.of(document) for document in batch], [document.text for document in batch])
        progress("Copying", done := done + len(batch), total)
    change.replace_model(view.model())
    encode_pending(change, progress)
