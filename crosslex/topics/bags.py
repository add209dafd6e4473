"""From running terms to weighted bags, and from bags to concepts, vectors and stored features."""

from collections.abc import Sequence

import numpy as np

from crosslex.arrays import Array
from crosslex.ragged import (
    Rows,
    bounds_of,
    find,
    lengths_of,
    numbered,
    row_sums,
    run_bounds,
    values_at,
)
from crosslex.text.phrases import with_phrases
from crosslex.text.terms import CITATION, FAMILY_SHIFT, NUMBER
from crosslex.topics.space import TINY, Expansion, Space, idf, unit_rows

# An act says what it is about first: its first 45 terms, its first 550 and all of them count alike.
ZONE_ENDS = (45, 550)
ZONE_WEIGHTS = (0.28, 0.37, 0.35)
MOST_TERMS = 300
RARITY_POWER = 0.8
NUMBER_WEIGHT, CITATION_WEIGHT = 0.3, 0.8
# With this many documents, a language's own counts outweigh what its concepts suggest; then they stand alone.
TRUSTED_DOCUMENTS, ENOUGH_DOCUMENTS = 10, 1000
OVERLAP = 1.07  # how much longer a passage is in concept space than if its terms shared no concept


class Batch:
    """Some texts of one language. A text gets the same bag alone as in any batch."""

    def __init__(self, space: Space, lang: str, texts: Sequence[Array]) -> None:
        self.space, self.lang, self.vocabulary = space, lang, space.vocabulary(lang)
        bounds = bounds_of([len(terms) for terms in texts])
        self.running_terms, self.bounds = with_phrases(np.concatenate(texts), bounds, self.vocabulary.phrases)
        self.terms, self._columns = numbered(self.running_terms)
        self.known = find(self.vocabulary.terms, self.terms)
        self.weights = self._term_weights()

    def bags(self, bounds: Array | None = None) -> "Bags":
        """A bag for each text, or for each run of terms within `bounds`."""
        weights = self._weighted(self.bounds if bounds is None else bounds, ZONE_ENDS, ZONE_WEIGHTS)
        return Bags(*self._expanded(weights))

    def passage_bags(self, texts: Array) -> "Bags":
        """A bag for each of these texts, without zones."""
        return PassageBags(*self._expanded(self._weighted(self.bounds, (), (1,)).take(texts)))

    def _term_weights(self) -> Array:
        """Each term's idf, raised where it comes in bursts, as words of substance do."""
        vocabulary = self.vocabulary
        rarity = idf(values_at(vocabulary.frequencies, self.known, 1), vocabulary.documents)
        if vocabulary.documents < ENOUGH_DOCUMENTS:
            trust = vocabulary.documents / (vocabulary.documents + TRUSTED_DOCUMENTS)
            suggested = Expansion(self.space, self.lang, self.terms, self.known).rarities()
            rarity = trust * rarity + (1 - trust) * suggested
        kinds = self.terms >> FAMILY_SHIFT
        factors = values_at(vocabulary.burstiness, self.known, 1)
        factors[kinds == NUMBER] *= NUMBER_WEIGHT
        factors[kinds == CITATION] *= CITATION_WEIGHT
        return rarity**RARITY_POWER * factors

    def _weighted(self, bounds: Array, zone_ends: Sequence[int], shares: Sequence[float]) -> Rows:
        """The sum over the zones of a unit vector: the root of each term's count there, times its weight."""
        # Sorting on the row, the term and the first zone that has it brings each count's items together.
        column_bits, lengths = len(self.terms).bit_length(), lengths_of(bounds)
        row_keys = np.arange(len(bounds)) << column_bits
        keys = (row_keys[:-1].repeat(lengths) | self._columns) << 2
        if zone_ends:
            places = np.arange(len(keys)) - bounds[:-1].repeat(lengths)
            for end in zone_ends:
                keys += places >= end
        keys.sort()
        runs = run_bounds(keys >> 2)
        cells = keys.take(runs[:-1]) >> 2
        counts = np.empty((len(shares), len(cells)), np.float32)
        counts[-1] = lengths_of(runs)
        for zone in range(len(zone_ends)):
            counts[zone] = lengths_of(((keys & 3) <= zone).nonzero()[0].searchsorted(runs))

        row_bounds, columns = cells.searchsorted(row_keys), cells & (1 << column_bits) - 1
        parts, sizes = np.sqrt(counts) * self.weights.take(columns), lengths_of(row_bounds)
        parts *= (np.array(shares, np.float32)[:, None] / _lengths(parts, row_bounds)).repeat(sizes, axis=1)
        weights = parts.sum(axis=0)
        for row in (sizes > MOST_TERMS).nonzero()[0].tolist():
            bag = weights[row_bounds[row] : row_bounds[row + 1]]
            bag[bag < (least := np.partition(bag, -MOST_TERMS)[-MOST_TERMS])] = 0
            if surplus := np.count_nonzero(bag) - MOST_TERMS:  # of equals, numbers and codes go first
                bag[(bag == least).nonzero()[0][:surplus]] = 0
        bags = Rows(row_bounds, columns, weights)
        return bags if weights.all() else bags.select(weights.nonzero()[0])

    def _expanded(self, bags: Rows) -> tuple[Expansion, Rows]:
        """The expansion of those terms alone that the bags kept, and the bags over them."""
        is_kept = np.zeros(len(self.terms), bool)
        is_kept[bags.ids] = True
        expansion = Expansion(self.space, self.lang, self.terms[is_kept], self.known[is_kept])
        return expansion, Rows(bags.bounds, (is_kept.cumsum() - 1).take(bags.ids), bags.values)


class Bags:
    """A row of weights on an expansion's terms for each text, scaled to unit length in concept space."""

    def __init__(self, expansion: Expansion, weights: Rows) -> None:
        self.expansion = expansion
        self.terms = weights.divided(self._concept_lengths(weights))

    def _concept_lengths(self, weights: Rows) -> Array:
        self._spread = self.expansion.spread(weights)
        self._lengths = _lengths(self._spread.values, self._spread.bounds)
        return self._lengths

    def concepts(self) -> Rows:
        """The weights on the expansion's concepts. A lone bag has them all, in order."""
        return self._spread.divided(self._lengths)

    def project(self) -> tuple[Array, Array]:
        """Each bag's unit vector, and its profile."""
        projected, dimensions = self.expansion.project(self.terms), self.expansion.space.dimensions
        return unit_rows(projected[:, :dimensions]), projected[:, dimensions:].copy()

    def features(self) -> Rows:
        """The bags as the index stores them."""
        own = self.expansion.features().take(self.terms.ids)
        weights = own.values * self.terms.values.repeat(lengths_of(own.bounds))
        return Rows(own.bounds.take(self.terms.bounds), own.ids, weights)


class PassageBags(Bags):
    """Passages are many, so their lengths are estimated, not expanded."""

    def _concept_lengths(self, weights: Rows) -> Array:
        return OVERLAP * _lengths(weights.values * self.expansion.lengths().take(weights.ids), weights.bounds)


def _lengths(values: Array, bounds: Array) -> Array:
    return np.maximum(np.sqrt(row_sums(values * values, bounds)), TINY)
