"""Compiles the lexicons from NLTK's WordNet, Open Multilingual Wordnet and extended OMW."""

import gzip
import hashlib
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from crosslex.arrays import pack
from crosslex.errors import InputError, needs_extra
from crosslex.ragged import Table
from crosslex.text.languages import LANGUAGES, Language
from crosslex.text.stems import fold, spelling_concept, stemmer

Sense = tuple[str, str]  # a lemma and its synset, written as in `02084071-n`


def compile_lexicons(folder: Path) -> dict[str, int]:
    """Write every language's table and the synset names. Returns the number of stems by language."""
    with needs_extra("lexicon"):
        from nltk.corpus.reader import WordNetCorpusReader

    with warnings.catch_warnings(action="ignore"):  # it would say that it has no other languages
        wordnet = WordNetCorpusReader(_corpus("wordnet"), None)
    synsets = {f"{s.offset():08}-{s.pos().replace('s', 'a')}": s for s in wordnet.all_synsets()}
    numbers = {offset: number for number, offset in enumerate(sorted(synsets))}
    english = [(lemma, offset) for offset, synset in synsets.items() for lemma in synset.lemma_names()]

    folder.mkdir(parents=True, exist_ok=True)
    names = "\n".join(synsets[offset].name() for offset in numbers)
    (folder / "synsets.txt.gz").write_bytes(gzip.compress(names.encode(), mtime=0))
    sizes = {}
    for lang, language in LANGUAGES.items():
        own = [*(english if lang == "en" else ()), *_senses(language.wordnet)]
        table = _stem_table(lang, own, numbers)
        for wordnet_code in language.cognates:
            table = _stem_table(lang, list(_senses(wordnet_code)), numbers) | table
        _write(folder / f"{lang}.lexicon", table, {fold(lemma) for lemma, _ in own}, _stop_words(language))
        sizes[lang] = len(table)
    return sizes


def _corpus(*names: str) -> Any:
    """The first of these corpora that NLTK has, unpacked or zipped."""
    import nltk

    for place in (form.format(name) for name in names for form in ("corpora/{0}/", "corpora/{0}.zip/{0}/")):
        try:
            return nltk.data.find(place)
        except LookupError:
            continue
    raise InputError(f"NLTK lacks the corpus '{names[-1]}'. Run: python -m nltk.downloader {names[-1]}")


def _senses(wordnet_code: str) -> Iterator[Sense]:
    from nltk.corpus.reader import CorpusReader

    for root in _corpus("omw-2.0", "omw-1.4"), _corpus("extended_omw"):
        reader = CorpusReader(root, rf".*/wn-\w+-{wordnet_code}\.tab")
        for name in reader.fileids():
            for line in reader.raw(name).splitlines():
                fields = line.split("\t")
                if len(fields) >= 3 and fields[1].endswith("lemma"):
                    yield fields[2].strip(), fields[0].replace("-s", "-a")


def _stem_table(lang: str, senses: list[Sense], numbers: dict[str, int]) -> dict[str, set[int]]:
    stem, table = stemmer(lang), defaultdict(set)
    for lemma, offset in senses:
        if lemma.isalpha() and offset in numbers:
            table[stem(fold(lemma))].add(numbers[offset])
    return table


def _stop_words(language: Language) -> list[str]:
    with _corpus("stopwords").join(language.name).open() as file:
        return sorted(set(file.read().decode().split()) - set(language.content_words))


def _write(path: Path, table: dict[str, set[int]], lemmas: set[str], stop_words: list[str]) -> None:
    pairs = sorted(
        {(spelling_concept(stem), synset) for stem, synsets in table.items() for synset in synsets}
    )
    senses = Table.of_pairs(*np.array(pairs, np.int32).T)
    arrays = {
        "stems": senses.keys,
        "bounds": senses.bounds.astype(np.int32),
        "synsets": senses.ids,
        "lemmas": np.unique([spelling_concept(lemma) for lemma in lemmas if lemma.isalpha()]).astype(
            np.int32
        ),
    }
    version = hashlib.sha256(b"".join(pack(arrays, stop_words))).hexdigest()[:12]
    path.write_bytes(b"".join(pack(arrays, {"version": version, "stop_words": stop_words})))
