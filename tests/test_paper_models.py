import json
import zipfile
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance
from scipy.stats import entropy

from crosslex import Document, Index, read
from crosslex.errors import InputError
from crosslex.readers.thesaurus import read_thesaurus
from crosslex.searching.query import Query
from crosslex.thesaurus import Thesaurus
from crosslex.topics.distances import DISTANCES
from crosslex.topics.hierarchy import HASHINGS, as_rows, jaccard

DEMO = list(read(Path(__file__).parents[1] / "corpora" / "demo"))
THESIS = np.array([0.017, 0.141, 0.010, 0.172, 0.030, 0.090, 0.199, 0.133, 0.031, 0.171])

distributions = st.lists(st.integers(1, 60), min_size=2, max_size=9).map(
    lambda counts: np.divide(counts, sum(counts))
)
hierarchies = st.lists(st.lists(st.integers(0, 9), max_size=4), min_size=3, max_size=3)


def test_the_example_of_the_thesis():
    assert HASHINGS["threshold"](THESIS, 3) == [[1, 3, 5, 6, 7, 9], [], [4, 8]]
    assert HASHINGS["density"](THESIS, 3) == [[6], [3, 9], [1]]
    # The thesis has {6} {1,3,7,9} {5}, a local optimum with a larger error.
    assert HASHINGS["centroid"](THESIS, 3) == [[3, 6, 9], [1, 7], [5]]


def test_a_weight_on_a_threshold_is_kept():
    assert HASHINGS["threshold"](np.array([0.7, 0.15, 0.1, 0.05, 0]), 3) == [[0, 1], [2], [3]]


@given(distributions.filter(lambda weights: len(set(weights)) >= 3))
def test_centroid_hashing_has_the_least_error(weights):
    def error(groups):
        return sum(len(group) * np.var(group) for group in groups)

    levels = HASHINGS["centroid"](weights, 2)
    ordered = np.sort(weights)
    least = min(error(np.split(ordered, cuts)) for cuts in combinations(range(1, len(weights)), 2))
    tail = np.delete(weights, levels[0] + levels[1])
    assert error([weights[levels[0]], weights[levels[1]], tail]) == pytest.approx(least)


@given(distributions, st.sampled_from(list(HASHINGS)), st.integers(1, 4))
def test_levels_follow_the_weights(weights, hashing, count):
    levels = HASHINGS[hashing](weights, count)
    assert len(levels) == count
    tail = sorted(set(range(len(weights))).difference(*levels))
    for higher, lower in pairwise(filter(None, [*levels, tail])):
        assert weights[higher].min() > weights[lower].max()


def summed_jaccard(first, second):
    pairs = [(set().union(*first[:end]), set().union(*second[:end])) for end in (1, 2, 3)]
    return sum(len(one & other) / max(len(one | other), 1) for one, other in pairs)


@given(hierarchies, st.lists(hierarchies, min_size=1, max_size=5))
def test_jaccard_over_cumulative_levels(query, others):
    expected = [summed_jaccard(query, other) / 3 for other in others]
    assert jaccard(as_rows([query]), as_rows(others), 3) == pytest.approx(expected)


def test_distances_equal_scipy():
    p, *rows = np.random.default_rng(0).dirichlet(np.full(12, 0.3), 8)
    rows = np.array([*rows, p])
    expected = {
        "kl": [entropy(p, q) for q in rows],
        "js": [distance.jensenshannon(p, q) ** 2 for q in rows],
        "hellinger": [distance.sqeuclidean(np.sqrt(p), np.sqrt(q)) for q in rows],
        "s2jsd": [2**0.5 * distance.jensenshannon(p, q) for q in rows],
    }
    for name, function in DISTANCES.items():
        assert function(p, rows) == pytest.approx(expected[name], abs=1e-7)


def blends(lang, count):
    """Enough acts that the candidates are a small share of them, each made of three of the demo's."""
    acts, random = [act for act in DEMO if act.lang == lang], np.random.default_rng(len(lang) + ord(lang[1]))
    for number in range(count):
        parts = [acts[place] for place in random.choice(len(acts), 3, replace=False)]
        words = [
            word
            for part, size in zip(parts, (60, 25, 10), strict=True)
            for word in random.choice(part.text.split(), size)
        ]
        yield Document(
            id=f"{lang}{number}", lang=lang, text=" ".join(words), labels=parts[0].labels + parts[1].labels
        )


@pytest.fixture(scope="module", params=["anchored", "lda", "labeled-lda"])
def blended(request, tmp_path_factory):
    documents = [*blends("en", 700), *blends("es", 150)]
    index = Index.build(documents, tmp_path_factory.mktemp("index"), model=request.param, sweeps=30)
    return index, documents[:700], documents[-12:]


def test_postings_give_the_jaccard_ranking_of_brute_force(blended):
    index, english, queries = blended
    with index.store.view() as view:
        model = view.model()

    def levels(document):
        hierarchy = Query(model, document.text, document.lang).hierarchy
        return [hierarchy.ids[hierarchy.values == level].tolist() for level in range(3)]

    others = {document.id: levels(document) for document in english}
    for query, own in zip(queries, map(levels, queries), strict=True):
        expected = {id: summed_jaccard(own, other) / 3 for id, other in others.items()}
        for candidates in "exact", "postings", "auto":
            hits = index.search(query, languages="en", rerank=False, candidates=candidates)
            scores = [hit.score for hit in hits]
            assert scores == pytest.approx(sorted(expected.values())[:-11:-1], abs=1e-5)
            assert scores == pytest.approx([expected[hit.id] for hit in hits], abs=1e-5)


@pytest.mark.parametrize(("candidates", "rerank"), [("postings", True), ("kdtree", True), ("kdtree", False)])
def test_candidates_hold_nearly_all_of_the_best(blended, candidates, rerank):
    index, english, queries = blended
    found = []
    for query in queries:
        options = {"languages": "en", "rerank": rerank}
        tenth = index.search(query, k=len(english) // 2, candidates="exact", **options)[9].score
        found.append(sum(hit.score >= tenth for hit in index.search(query, candidates=candidates, **options)))
    assert np.mean(found) >= 8.5


def test_the_hierarchy_alone_finds_the_subject_in_another_language(blended):
    index, _, queries = blended
    hits = [
        (query, hit) for query in queries for hit in index.search(query, languages="en", rerank=False, k=5)
    ]
    assert (
        sum(bool(set(query.labels) & set(hit.labels)) for query, hit in hits) >= 45
    )  # of 60; chance gives 22


@pytest.mark.parametrize("hashing", list(HASHINGS))
def test_the_tail_of_a_short_text_is_no_level(tmp_path, hashing):
    index = Index.build(
        [act for act in DEMO if act.lang == "en"], tmp_path, model="labeled-lda", hashing=hashing
    )
    assert [topic.label for topic in index.topics("cod vessel", lang="en")] == ["fisheries"]
    assert index.topics("giraffe", lang="en") == []
    assert index.search("giraffe", lang="en", rerank=False, candidates="kdtree") == []


def test_the_synset_filter_keeps_one_sense_of_a_word(tmp_path):
    sizes = {}
    for filtered in True, False:
        index = Index.build(DEMO, tmp_path, model="lda", top_words=2, sweeps=50, filter_synsets=filtered)
        sizes[filtered] = max(len(topic.synsets) for topic in index.topics())
    assert sizes[True] == 2 < sizes[False]


EUROVOC = "http://eurovoc.europa.eu/"
NAMESPACES = (
    'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="http://www.w3.org/2004/02/skos/core#" '
    'xmlns:xl="http://www.w3.org/2008/05/skos-xl#"'
)
NAMES = {"1": {"en": "fisheries", "fr": "pêche"}, "2": {"en": "sea"}, "3": {"en": "fish"}, "4": {"en": "cod"}}
BROADER = {"1": [], "2": [], "3": ["1", "2"], "4": ["3"]}
EXPECTED = Thesaurus(NAMES, {"1": ["1"], "2": ["2"], "3": ["1", "2"], "4": ["1", "2"]})


def skos_xl(filler=""):
    """Laid out as the Publications Office's export is: flat descriptions, with labels apart from concepts."""
    concepts, labels = [], []
    for id, names in NAMES.items():
        links = [f'<skos:broader rdf:resource="{EUROVOC}{above}"/>' for above in BROADER[id]]
        for kind, lang, name in [
            ("alt", "en", "other"),
            ("pref", "el", "αλιεία"),
            *(("pref", *pair) for pair in names.items()),
        ]:
            address = f"{EUROVOC}xl_{lang}_{kind}{id}"
            links.append(f'<xl:{kind}Label rdf:resource="{address}"/>{filler}')
            labels.append(
                f'<rdf:Description rdf:about="{address}"><xl:literalForm xml:lang="{lang}">{name}</xl:literalForm>'
                "</rdf:Description>"
            )
        concepts.append(f'<rdf:Description rdf:about="{EUROVOC}{id}">{"".join(links)}</rdf:Description>')
    return f"<rdf:RDF {NAMESPACES}>{''.join(labels[::2] + concepts + labels[1::2])}</rdf:RDF>"


NESTED = f"""<rdf:RDF {NAMESPACES} xml:lang="en-GB">
  <skos:Concept rdf:about="urn://terms#1">
    <skos:prefLabel>fisheries</skos:prefLabel>
    <xl:prefLabel><xl:Label><xl:literalForm xml:lang="FR">pêche</xl:literalForm></xl:Label></xl:prefLabel>
    <skos:narrower><skos:Concept rdf:ID="3">
      <skos:prefLabel>fish</skos:prefLabel><skos:narrower rdf:resource="#4"/>
      <skos:broader><skos:Concept rdf:ID="2"><skos:prefLabel>sea</skos:prefLabel></skos:Concept></skos:broader>
    </skos:Concept></skos:narrower>
  </skos:Concept>
  <skos:Concept rdf:ID="4"><skos:prefLabel> cod </skos:prefLabel></skos:Concept>
</rdf:RDF>"""


def json_lines(names, broader):
    return "\n".join(
        json.dumps({"id": id, "label": own, "broader": broader.get(id)}) for id, own in names.items()
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("eurovoc.rdf", skos_xl()),
        ("large.rdf", skos_xl(f"<skos:note>{'long ' * 50_000}</skos:note>")),
        ("nested.xml", NESTED),
        ("descriptors.jsonl", json_lines(NAMES, BROADER)),
    ],
    ids=range(4),
)
def test_every_layout_gives_the_same_thesaurus(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        archive.writestr("release_notes.pdf", "")
    assert read_thesaurus(tmp_path / name) == read_thesaurus(tmp_path / "export.zip") == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.rdf", skos_xl()[:-200], "cut.rdf: Its XML is broken"),
        ("act.xml", "<act/>", "holds no concepts"),
        ("eurovoc.ttl", "<1> a skos:Concept .", "give SKOS as RDF/XML"),
        ("acts.jsonl", '{"id": 1, "text": "An act"}', "Line 1 is no concept"),
        ("cycle.jsonl", json_lines(NAMES, {**BROADER, "1": ["4"]}), "broader than itself"),
        (
            "deep.jsonl",
            json_lines({n: {} for n in range(2000)}, {n: [n + 1] for n in range(2000)}),
            "nested past",
        ),
        (
            "entity.rdf",
            '<!DOCTYPE a [<!ENTITY e SYSTEM "secret">]>' + NESTED.replace("cod", "&e;"),
            "XML is broken",
        ),
    ],
    ids=range(7),
)
def test_a_bad_thesaurus_is_refused(tmp_path, monkeypatch, name, content, message):
    monkeypatch.chdir(tmp_path)
    Path("secret").write_text("secret")
    Path(name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_thesaurus(name)


def test_the_roots_of_eurovoc_are_its_top_terms(shared_data):
    from crosslex.readers import read_rows

    thesaurus = read_thesaurus(shared_data / "eurovoc")
    rows = [row for _, row in read_rows(shared_data / "eurovoc" / "descriptors.jsonl.xz", ["id"])]
    assert thesaurus.roots == {row["id"]: sorted(row["top"]) or [row["id"]] for row in rows}


@pytest.fixture
def subjects(tmp_path):
    """The demo's labels under two roots."""
    labels = sorted({label for act in DEMO for label in act.labels})
    names = {"sea": {"en": "the sea"}, "land": {"en": "the land"}} | {label: {} for label in labels}
    names["fisheries"] = {"en": "fishing", "pt": "pescas"}
    broader = {label: ["sea" if label == "fisheries" else "land"] for label in labels}
    (tmp_path / "subjects.jsonl").write_text(json_lines(names, broader))
    return tmp_path / "subjects.jsonl"


def test_labeled_lda_has_a_topic_for_each_root(tmp_path, subjects):
    index = Index.build(DEMO, tmp_path / "index", model="labeled-lda", thesaurus=subjects, sweeps=50)
    topics = {topic.label: topic for topic in index.topics()}
    assert {label: topic.name for label, topic in topics.items()} == {"land": "the land", "sea": "the sea"}
    assert {"pesca", "capturas"} & set(topics["sea"].words["es"])


def test_labeled_lda_names_the_language_that_lacks_labels(tmp_path):
    with pytest.raises(InputError, match="'fr' has none"):
        Index.build(
            [replace(act, labels=()) if act.lang == "fr" else act for act in DEMO],
            tmp_path,
            model="labeled-lda",
        )


@pytest.mark.parametrize("indexed", [("en", "pt"), ("en",)])
def test_classify_in_a_language_in_which_nothing_was_labelled(tmp_path, subjects, indexed):
    acts = [act if act.lang == "en" else replace(act, labels=()) for act in DEMO if act.lang in indexed]
    index = Index.build(acts, tmp_path / "index", thesaurus=subjects)
    untranslated = [act for act in DEMO if act.lang == "pt" and not act.id.endswith("-1")]
    assert sum(index.classify(act)[0].label in act.labels for act in untranslated) >= 16  # of 20
    best = index.classify("Os navios de pesca desembarcam as capturas no porto", lang="pt")[0]
    assert (best.label, best.name) == ("fisheries", "pescas")
