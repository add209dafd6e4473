"""The other baseline: word vectors, trained on the collection or loaded from a file."""

import os
from collections import Counter

import numpy as np

from crosslex.errors import InputError
from crosslex.plugins.match.word_vectors import content_words, load_vectors, look_up, train_vectors
from crosslex.plugins.refine.concepts import ConceptVectors
from crosslex.stores.base import View
from crosslex.text.terms import SPELLING_MASK, terms_of
from crosslex.topics.space import unit_rows

SAMPLED_DOCUMENTS = 5000
MOST_WORDS = 50_000


def word_vectors(view: View, lang: str, file: str | os.PathLike[str] | None) -> ConceptVectors:
    """A vector for each stem in a sample of the collection: the mean over its occurrences, centred."""
    lines = content_words(view.sample(lang, SAMPLED_DOCUMENTS))
    counts = Counter(word.lower() for line in lines for word in line).most_common(MOST_WORDS)
    known = [(word, terms[0], count) for word, count in counts if len(terms := terms_of(word, lang))]
    source = train_vectors(lines) if file is None else load_vectors(file)
    vectors = look_up(source, [word for word, _, _ in known])
    if not (found := vectors.any(axis=1)).any():
        raise InputError(f"{file} has a vector for no word of the collection; give vectors in {lang}.")
    terms, uses = np.array([(term, count) for _, term, count in known])[found].T
    concepts, rows = np.unique(terms & SPELLING_MASK, return_inverse=True)
    sums = np.zeros((len(concepts), vectors.shape[1]), np.float32)
    np.add.at(sums, rows, (vectors[found] - vectors[found].mean(axis=0)) * uses[:, None])
    return ConceptVectors(concepts.astype(np.int32), unit_rows(sums).astype(np.float16))
