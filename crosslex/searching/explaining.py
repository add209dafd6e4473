"""Why a hit matched: shared topics, the pairs of words that carried the match, and shared citations."""

import numpy as np

from crosslex.arrays import Array
from crosslex.errors import QueryError
from crosslex.ragged import Table, numbered
from crosslex.results import Concept, Explanation, Topic
from crosslex.searching.describing import code_levels, described
from crosslex.searching.query import Query
from crosslex.text.lexicon import synset_names
from crosslex.text.stems import FIRST_SPELLING, fold
from crosslex.text.terms import CITATION, FAMILY_SHIFT, NUMBER
from crosslex.thesaurus import Thesaurus
from crosslex.topics.sample import spellings_in

SHOWN_TOPICS, SHOWN_CONCEPTS, SHOWN_CITATIONS = 3, 8, 8
LEAST_CLOSENESS = 0.3
LEAST_SHARE = 0.02  # of the strongest pair's


class Explainer:
    def __init__(self, query: Query, thesaurus: Thesaurus | None) -> None:
        self._query, self._thesaurus = query, thesaurus
        self._words = spellings_in(query.text, query.lang, set(query.batch.terms.tolist()))

    def explain(self, text: str, passage: str, lang: str) -> Explanation:
        """A document is compared with the whole hit, and a shorter query with its best passage."""
        if not (whole := self._analysed(text, lang)):  # only the hierarchy can have made it a hit
            return Explanation((), (), ())
        concepts = self._concepts(whole) if self._query.wholeness > 0.25 else ()
        if not concepts and (part := self._analysed(passage, lang)):
            concepts = self._concepts(part)
        return Explanation(self._topics(whole), concepts or self._concepts(whole), self._citations(whole))

    def _analysed(self, text: str, lang: str) -> Query | None:
        try:
            return Query(self._query.model, text, lang)
        except QueryError:  # it has no terms
            return None

    def _topics(self, hit: Query) -> tuple[Topic, ...]:
        """The hit's topics that have a code in common with the query's hierarchy."""
        model, ours = hit.model, code_levels(self._query.hierarchy)
        shared = []
        for number, level in topic_levels(hit).items():
            if levels := [ours[code] for code in model.codes(number, hit.lang) if code in ours]:
                shared.append((max(level, min(levels)), level + min(levels), number))
        if model.is_anchored:
            # Every text has a twelfth-nearest anchor, but only one that is near both texts is a reason.
            closeness = (model.alignment.anchors @ np.column_stack([self._query.vector, hit.vector])).min(
                axis=1
            )
            shared = [topic for topic in shared if closeness[topic[2]] > LEAST_CLOSENESS]
        return tuple(
            described(model, number, hit.lang, self._thesaurus, self._query.lang, level)
            for level, _, number in sorted(shared)[:SHOWN_TOPICS]
        )

    def _concepts(self, hit: Query) -> tuple[Concept, ...]:
        query = self._query
        senses, links, products = _links(query, hit)
        pairs, places = numbered(links)
        weights = np.bincount(places, products)
        order = np.argsort(-weights, kind="stable")[: 8 * SHOWN_CONCEPTS]
        order = order[weights[order] > LEAST_SHARE * weights.max(initial=0)]
        ours, theirs = np.divmod(pairs[order], len(hit.terms))
        terms, hit_terms = query.terms[ours].tolist(), hit.terms[theirs].tolist()
        hit_words = spellings_in(hit.text, hit.lang, set(hit_terms))
        concepts: dict[int, Concept] = {}
        for pair, term, hit_term in zip(order, terms, hit_terms, strict=True):
            if term in concepts or term not in self._words or hit_term not in hit_words:
                continue
            if term >> FAMILY_SHIFT not in (NUMBER, CITATION) or query.brevity == 1:
                words = self._words[term], hit_words[hit_term]
                synset = _plainest_synset(sorted(senses[places == pair].tolist()), *words)
                concepts[term] = Concept(*words, synset, round(float(weights[pair] / weights.sum()), 3))
                if len(concepts) == SHOWN_CONCEPTS:
                    break
        return tuple(concepts.values())

    def _citations(self, hit: Query) -> tuple[str, ...]:
        shared, places, _ = np.intersect1d(self._query.batch.terms, hit.batch.terms, return_indices=True)
        order = np.argsort(-self._query.batch.weights[places], kind="stable")
        citations = [term for term in shared[order].tolist() if term >> FAMILY_SHIFT == CITATION]
        return tuple(self._words[term] for term in citations[:SHOWN_CITATIONS] if term in self._words)


def _links(query: Query, hit: Query) -> tuple[Array, Array, Array]:
    """Wherever a term of each has the same concept: that concept, a number for the pair, and their product."""
    ours, theirs = query.bag.expansion, hit.bag.expansion
    by_concept = Table.of_pairs(
        theirs.concepts[theirs.columns], theirs.rows, hit.weights[theirs.rows] * theirs.weights
    )
    counts, positions = by_concept.locate(concepts := ours.concepts[ours.columns])
    pairs = ours.rows.repeat(counts) * len(hit.terms) + by_concept.ids[positions]
    products = (query.weights[ours.rows] * ours.weights).repeat(counts) * by_concept.values[positions]
    return concepts.repeat(counts), pairs, products


def topic_levels(text: Query) -> dict[int, int]:
    """The level of each topic in a text's hierarchy."""
    model = text.model
    if not model.alignment.synsets:
        return code_levels(text.hierarchy)
    if text.lang not in model.alignment.topics:
        return {}
    levels = model.topic_levels(text.batch.running_terms, text.lang)
    return {topic: level for level, topics in enumerate(levels) for topic in topics}


def _plainest_synset(concepts: list[int], *words: str) -> str | None:
    """Of the synsets that two words share: a noun, named like one of them, in its first sense."""

    def obscurity(name: str) -> tuple[bool, bool, str]:
        lemma, part_of_speech, sense = name.rsplit(".", 2)
        return all(lemma[:4] != fold(word)[:4] for word in words), part_of_speech != "n", sense

    return min(
        (synset_names()[concept] for concept in concepts if concept < FIRST_SPELLING),
        key=obscurity,
        default=None,
    )
