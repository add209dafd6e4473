"""word2vec and fastText, from gensim: training them, loading them and averaging them."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from crosslex.arrays import Array
from crosslex.documents import Document
from crosslex.errors import InputError, needs_extra
from crosslex.plugins.match.features import unit_vectors
from crosslex.plugins.match.results import WORD
from crosslex.plugins.match.texts import Texts, analyser, inverse_frequency
from crosslex.text.lexicon import lexicon

with needs_extra("match"):
    from gensim.models import FastText, KeyedVectors, Word2Vec
    from gensim.models.fasttext import load_facebook_vectors

DIMENSIONS = 100
MOST_LOADED_WORDS = 10_000_000

_TRAINING_WORDS = 2_000_000  # a small corpus is read more often, up to this many words in all
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 100
_LONGEST_LINE = 10_000  # words; gensim would drop the rest
_FASTTEXT_MARK = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"(\d{1,18}) +(\d{1,4})\s*\n")


def content_words(documents: Iterable[Document]) -> list[list[str]]:
    """Each paragraph's words, as written, without stop words and numbers."""
    lines = []
    for document in documents:
        is_stop_word = lexicon(analyser(document.lang)).is_stop_word
        for line in f"{document.title} {document.text}".splitlines():
            words = [word for word in WORD.findall(line) if word.isalpha() and not is_stop_word(word)]
            lines += [words[at : at + _LONGEST_LINE] for at in range(0, len(words), _LONGEST_LINE)]
    return lines


def train_vectors(lines: Sequence[Sequence[str]], subwords: bool = False, min_count: int = 1) -> KeyedVectors:
    """Skip-gram vectors for words in lower case. One worker makes them the same in every run."""
    lines = [[word.lower() for word in line] for line in lines]
    settings = {"vector_size": DIMENSIONS, "sg": 1, "min_count": min_count, "workers": 1, "seed": 0}
    model = FastText(bucket=200_000, **settings) if subwords else Word2Vec(**settings)
    model.build_vocab(lines)
    if not len(model.wv):
        raise InputError("There are too few words to train vectors on; give more text, or load --vectors.")
    epochs = min(max(_TRAINING_WORDS // model.corpus_total_words, _FEWEST_EPOCHS), _MOST_EPOCHS)
    model.train(lines, total_examples=len(lines), epochs=epochs)
    return model.wv


def load_vectors(source: str | os.PathLike[str] | KeyedVectors) -> KeyedVectors:
    """Read word2vec's text or binary (.bin) format, or fastText's. Never gensim's own, which is a pickle."""
    if isinstance(source, KeyedVectors):
        return source
    path = Path(source).expanduser().resolve()  # gensim would fetch a name that looks like an address
    if not path.is_file():
        raise InputError(f"The word vectors '{source}' do not exist; give a file.")
    with path.open("rb") as file:
        opening = file.read(64)
    header = _HEADER.match(opening)
    if not header and not opening.startswith(_FASTTEXT_MARK):
        raise InputError(
            f"{source} is in neither word2vec's nor fastText's format; "
            "unpack it, or export it with gensim's save_word2vec_format."
        )
    if header and int(header[1]) > MOST_LOADED_WORDS:
        raise InputError(f"{source} has more than {MOST_LOADED_WORDS:,} words; keep the commonest.")
    try:
        if not header:
            return load_facebook_vectors(str(path))
        return KeyedVectors.load_word2vec_format(path, binary=path.suffix.lower() == ".bin")
    except Exception as fault:  # gensim reports damage by whatever it trips over
        raise InputError(
            f"The word vectors {source} cannot be read ({fault!r:.100}); "
            "get a new copy, and name it .bin only if it is binary."
        ) from fault


def look_up(vectors: KeyedVectors, words: Sequence[str]) -> Array:
    """A unit vector for each word in lower case, and zeros for one that has none."""
    rows = np.zeros((len(words), vectors.vector_size), np.float32)
    for row, word in zip(rows, words, strict=True):
        # fastText makes up a vector for any spelling, so one that it has learned comes first.
        listed = (form for form in (word, word.capitalize(), word.upper()) if form in vectors.key_to_index)
        if (spelling := next(listed, word)) in vectors:
            row[:] = vectors[spelling]
    return unit_vectors(rows)


class WordVectorSpace:
    """The mean of a text's word vectors, plain or weighted by tf-idf."""

    def __init__(self, pool: Texts, vectors: KeyedVectors, by_tfidf: bool) -> None:
        words, counts = pool.words
        idf = inverse_frequency(counts[: pool.count]).tolist() if by_tfidf else [1.0] * (len(words) + 1)
        self._vectors, self._rarest = vectors, float(idf.pop())
        self._idf: dict[str, float] = dict(zip(words, idf, strict=True))

    def embed(self, texts: Texts) -> Array:
        words, counts = texts.words
        is_stop_word = lexicon(analyser(texts.lang)).is_stop_word
        weights = [
            self._idf.get(word, self._rarest) * (word.isalpha() and not is_stop_word(word)) for word in words
        ]
        return unit_vectors(counts @ (look_up(self._vectors, words) * np.array(weights, np.float32)[:, None]))
