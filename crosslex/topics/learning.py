"""Learns the concept space from a sample of the collection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from crosslex.arrays import Array
from crosslex.ragged import Rows, Table, bounds_of, distinct, find, largest, numbered, values_at
from crosslex.text.phrases import phrase_table, with_phrases
from crosslex.thesaurus import Thesaurus
from crosslex.threads import in_threads
from crosslex.topics.bags import Batch
from crosslex.topics.geometry import best_columns, gram_matrix, leading_components, ridge
from crosslex.topics.labels import Labels, learn_labels
from crosslex.topics.sample import Sample
from crosslex.topics.space import Space, Vocabulary, idf, unit_rows
from crosslex.topics.translations import Side, learn_translations

MOST_DOCUMENTS = 3000  # the work grows with its square
MOST_TERMS = 60_000
MOST_CONCEPTS = 32_768
MOST_DIMENSIONS = 128
NEIGHBOURS = 5  # a language
SMOOTHING = 1.5
RIDGE = 0.3
FEWEST_TO_CENTRE = 10


@dataclass(frozen=True)
class Learned:
    """The space, and where the sample's documents lie in it."""

    space: Space
    rows: dict[str, slice]
    vectors: Array
    cosines: Array  # between every two of them, in concept space
    labels: Labels


def learn_space(
    samples: Sequence[Sample], thesaurus: Thesaurus | None, random: np.random.Generator
) -> Learned:
    counted = in_threads(lambda sample: _vocabulary(sample, thesaurus), samples)
    space = _counted_space({sample.lang: vocabulary for sample, vocabulary in counted})
    sizes = _fair_shares([len(sample) for sample in samples], MOST_DOCUMENTS)
    heads = {sample.lang: sample.terms[:size] for sample, size in zip(samples, sizes, strict=True)}
    bounds = bounds_of(sizes).tolist()
    rows = {lang: slice(start, end) for lang, start, end in zip(heads, bounds, bounds[1:], strict=False)}

    sides, concepts, matrix = _bags(space, heads, rows)
    cosines = gram_matrix(matrix)
    if translations := learn_translations(sides, _without_languages(cosines, rows)[0]):
        vocabularies = {
            lang: replace(vocabulary, translations=translations.get(lang, Table()))
            for lang, vocabulary in space.vocabularies.items()
        }
        space = _counted_space(vocabularies)
        _, concepts, matrix = _bags(space, heads, rows)
        cosines = gram_matrix(matrix)

    labels = [labels for sample, size in zip(samples, sizes, strict=True) for labels in sample.labels[:size]]
    coefficients, dimensions, label_map = _fit(cosines, rows, labels, random)
    kept = np.sort(largest(np.bincount(matrix.indices, matrix.data**2), MOST_CONCEPTS))
    matrix = matrix[:, kept]
    projection = matrix.T @ coefficients
    rarities = values_at(space.rarities, find(space.concepts, concepts[kept]), space.rarities.max(initial=1))
    space = Space(space.vocabularies, concepts[kept], rarities, projection, dimensions)
    return Learned(space, rows, unit_rows(matrix @ projection[:, :dimensions]), cosines, label_map)


def _vocabulary(sample: Sample, thesaurus: Thesaurus | None) -> Vocabulary:
    names = thesaurus.names if thesaurus else {}
    phrases = phrase_table(((label, name.get(sample.lang, "")) for label, name in names.items()), sample.lang)
    counted = [
        np.unique(with_phrases(terms, np.array([0, len(terms)]), phrases)[0], return_counts=True)
        for terms in sample.terms
    ]
    occurrences, counts = map(np.concatenate, zip(*counted, strict=True))
    terms, columns = numbered(occurrences)
    frequencies = np.bincount(columns)
    burstiness = np.sqrt((np.bincount(columns, np.log1p(counts)) + 1.8) / (frequencies + 2) / np.log(2))
    kept = np.sort(largest(frequencies, MOST_TERMS))
    return Vocabulary(
        len(sample),
        terms[kept],
        frequencies[kept].astype(np.float32),
        burstiness[kept].astype(np.float32),
        phrases,
    )


def _counted_space(vocabularies: dict[str, Vocabulary]) -> Space:
    """A space that can weigh terms and translate queries, but not yet project."""
    indexed, ids, frequencies = {}, [], []
    for lang, vocabulary in vocabularies.items():
        concepts = vocabulary.concepts_of(vocabulary.terms, lang)
        by_concept = Table.of_pairs(concepts.ids, (concepts.rows + 1).astype(np.int32), concepts.weights)
        indexed[lang] = replace(vocabulary, by_concept=by_concept)
        ids.append(concepts.ids)
        frequencies.append(vocabulary.frequencies[concepts.rows])
    all_concepts, columns = numbered(np.concatenate(ids))
    documents = sum(vocabulary.documents for vocabulary in vocabularies.values())
    rarities = idf(np.bincount(columns, np.concatenate(frequencies)), documents)
    return Space(indexed, all_concepts, rarities, np.zeros((0, 0), np.float32), 0)


def _fair_shares(sizes: list[int], total: int) -> list[int]:
    """Equal shares of `total`, with what a small language leaves going to the others."""
    shares = list(sizes)
    for place, index in enumerate(np.argsort(sizes, kind="stable")):
        shares[index] = min(sizes[index], total // (len(sizes) - place))
        total -= shares[index]
    return shares


def _bags(
    space: Space, texts: dict[str, list[Array]], rows: dict[str, slice]
) -> tuple[dict[str, Side], Array, csr_array]:
    """Each language's term weights; then all concepts, and every document's weights on them."""
    bags = dict(in_threads(lambda lang: Batch(space, lang, texts[lang]).bags(), texts))
    concepts = distinct(np.concatenate([own.expansion.concepts for own in bags.values()]))
    sides, blocks = {}, []
    for lang, own in bags.items():
        terms, spread = own.expansion.terms, own.concepts()
        sides[lang] = Side(rows[lang], own.terms.matrix(len(terms)), terms)
        columns = concepts.searchsorted(own.expansion.concepts).astype(np.int32)[spread.ids]
        blocks.append(Rows(spread.bounds, columns, spread.values).matrix(len(concepts)))
    return sides, concepts, vstack(blocks, format="csr")


def _without_languages(gram: Array, rows: dict[str, slice]) -> tuple[Array, Array, Array, Array]:
    """The cosines once the direction of each language's mean is projected out of every document.

    Document i becomes (x[i] - shares[i] @ members @ x) / lengths[i]; those three follow the cosines. Unlike
    subtracting the mean, this is linear, so it needs no language and does not swamp a query of three words.
    """
    large = [span for span in rows.values() if span.stop - span.start >= FEWEST_TO_CENTRE]
    members = np.zeros((len(large), len(gram)), np.float32)
    for member, span in zip(members, large, strict=True):
        member[span] = 1 / (span.stop - span.start)
    to_means = gram @ members.T
    shares = to_means @ np.linalg.pinv(members @ to_means)
    cosines = gram - shares @ to_means.T
    lengths = np.sqrt(cosines.diagonal().clip(0.01))
    cosines /= lengths
    cosines /= lengths[:, None]
    return cosines, shares, members, lengths


def _fit(
    gram: Array, rows: dict[str, slice], labels: list[tuple[str, ...]], random: np.random.Generator
) -> tuple[Array, int, Labels]:
    """Each document's coefficients in the projection, how many of its columns are the vector, and the labels.

    A document's target is its place on the leading components, drawn towards its neighbours in every
    language. Ridge regression then gives a linear map that does the same for any text.
    """
    cosines, shares, members, lengths = _without_languages(gram, rows)
    dimensions = min(MOST_DIMENSIONS, max(len(gram) // 4, min(len(gram), 16)))
    places = unit_rows(leading_components(cosines, dimensions, random))
    pull, typicality = np.zeros_like(places), np.zeros(len(gram), np.float32)
    for span in rows.values():
        neighbours = best_columns(cosines[:, span], NEIGHBOURS)
        closeness = np.take_along_axis(cosines[:, span], neighbours, axis=1).clip(0)
        pull += np.einsum("in,ind->id", closeness, places[span][neighbours])
        around = places @ places[span].T
        around = np.take_along_axis(around, best_columns(around, NEIGHBOURS)[:, 1:], axis=1)
        typicality += around.sum(axis=1) / (NEIGHBOURS - 1) * (span.stop - span.start) / len(gram)
    targets = np.column_stack(
        [unit_rows(places + SMOOTHING * unit_rows(pull)), typicality - typicality.mean()]
    )
    duals = ridge(cosines, targets, RIDGE)
    vectors = unit_rows((targets - RIDGE * duals)[:, :dimensions])  # as the regression gives them back
    label_map, label_duals = learn_labels(cosines, vectors, labels, random)
    coefficients = np.hstack([duals, label_duals]) / lengths[:, None]
    return coefficients - members.T @ (shares.T @ coefficients), dimensions, label_map
