from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crosslex import CrosslexError, Document, Index
from crosslex.entries import Part
from crosslex.searching.query import Query
from crosslex.text.terms import terms_of, with_own_number
from crosslex.topics.bags import Batch

SUBJECTS = [
    ("cuotas de pesca del bacalao", "fisheries"),
    ("protection des données personnelles", "data-protection"),
    ("reciclagem de resíduos", "waste"),
    ("passenger rights when a flight is cancelled", "air-transport"),
    ("Fischerei Kabeljau", "fisheries"),
]


def subjects(hits):
    return {hit.id.split("-")[1] for hit in hits}


@pytest.mark.parametrize(("query", "subject"), SUBJECTS)
@pytest.mark.parametrize("lang", ["en", "es", "fr", "pt"])
def test_a_few_words_find_their_subject_in_every_language(demo, query, subject, lang):
    (hit,) = demo.search(query, languages=lang, k=1)
    assert (hit.labels, hit.lang) == ((subject,), lang)


def test_capitals_and_missing_accents_change_nothing(demo):
    assert demo.search("PROTECTION DES DONNEES") == demo.search("protection des données")


def test_a_citation_finds_the_act_before_those_that_cite_it(demo):
    hits = demo.search("2035/141")
    assert hits[0].id == "demo-waste-1"
    assert subjects(hits) == {"waste"} and len(hits) > 1


def test_the_explanation_pairs_the_words_and_names_the_synset(demo):
    (hit,) = demo.search("cuotas de pesca del bacalao según 2031/104", prefer="en", explain=True, k=1)
    pairs = {(concept.query_word, concept.hit_word, concept.synset) for concept in hit.explanation.concepts}
    assert {("pesca", "fishing", "fishing.n.01"), ("bacalao", "cod", "cod.n.02")} <= pairs
    assert hit.explanation.citations == ("2031/104",)
    assert {"pesca", "bacalao"} & set(hit.explanation.topics[0].words["es"])


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "is empty"),
        ("de la y el ...", "only stop words"),
        ("xqzzt blorfing", "No word of the query"),
        ("transmogrifyx", "No word of the query"),
        ("Il presente regolamento stabilisce le norme sulla pesca del merluzzo", "'it' is not supported"),
        ("рыболовство и квоты на треску", "No word of the query"),
    ],
)
def test_an_unintelligible_query_gets_no_hits_but_its_cause(demo, query, cause):
    with pytest.raises(CrosslexError, match=cause):
        demo.search(query)


def test_a_batch_answers_as_single_searches_do(demo):
    answers = list(demo.search_many(["pesca", "de la", Document(id="q", text="énergie solaire")]))
    assert [answer.query for answer in answers] == ["1", "2", "q"]
    assert list(answers[2].hits) == demo.search("énergie solaire")
    assert not answers[1].hits and "stop words" in answers[1].error


def test_the_same_documents_in_any_order_and_under_any_ids_give_the_same_scores(demo, demo_acts, tmp_path):
    other = Index.build([replace(act, id=f"x{act.id}") for act in reversed(demo_acts)], tmp_path / "other")
    assert other.topics() == demo.topics()
    for query, _ in SUBJECTS:
        assert [(hit.id[1:], hit.score) for hit in other.search(query)] == [
            (hit.id, hit.score) for hit in demo.search(query)
        ]


def test_stored_bags_give_the_cosine_in_concept_space(demo, demo_acts):
    """The reference expands both sides in full. The German text is all terms that the model never saw."""
    unseen = Document(id="de", lang="de", text="Die Fangquoten für Kabeljau und die Fischerei mit Netzen.")
    with demo.store.view() as view:
        model = view.model()

    def expanded(document):
        terms = with_own_number(terms_of(f"{document.title}\n{document.text}", document.lang))
        bag = Batch(model.space, document.lang, [terms]).bags()
        concepts = model.space.vocabulary(document.lang).concepts_of(bag.expansion.terms, document.lang)
        weights = Counter()
        for row, concept, weight in zip(*concepts, strict=True):
            weights[concept] += bag.terms.values[row] * weight
        return weights

    source = next(act for act in demo_acts if act.id == "demo-fisheries-1" and act.lang == "en")
    query, ours = Query(model, f"{source.title}\n{source.text}", "en"), expanded(source)
    assert query.brevity == 0
    for document in [*demo_acts[::9], source, unseen]:
        stored = model.encode([document])[Part(document.lang, False)].features
        expected = sum(weight * ours.get(concept, 0) for concept, weight in expanded(document).items())
        assert query.cosines(query.translation(document.lang).matches(stored))[0] == pytest.approx(
            expected, abs=1e-3
        )
    assert np.linalg.norm(list(ours.values())) == pytest.approx(1, abs=1e-5)


def test_one_language_answers_queries_in_the_others(demo_acts, tmp_path):
    index = Index.build([act for act in demo_acts if act.lang == "en"], tmp_path / "english")
    for query, subject in SUBJECTS:
        assert index.search(query)[0].labels == (subject,)
    for act in [act for act in demo_acts if act.lang == "pt" and act.id.endswith("-1")]:
        assert index.search(act)[0].id == act.id


def test_a_language_of_five_documents_is_found_and_does_not_crowd_in(demo_acts, tmp_path):
    few = [act for act in demo_acts if act.lang == "pt" and act.id.endswith("pt-2")][:5]
    index = Index.build([*(act for act in demo_acts if act.lang in ("en", "fr")), *few], tmp_path / "few")
    for act in [act for act in demo_acts if act.lang == "es" and act.id.endswith("-1")]:
        assert index.search(act, k=2)[1].labels == act.labels
        if any(act.labels == own.labels for own in few):
            assert index.search(act, languages="pt")[0].labels == act.labels


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_handful_of_documents_is_enough(tmp_path, count):
    texts = [
        ("Fishing vessels shall report their catches of cod.", "pesca del bacalao"),
        ("Le travailleur a droit à un salaire et à des congés payés.", "salary of the worker"),
        ("Los bancos mantendrán capital suficiente para cubrir sus créditos.", "banque et crédit"),
    ][:count]
    index = Index.build(
        [Document(id=str(n), text=text) for n, (text, _) in enumerate(texts)], tmp_path / "tiny"
    )
    assert [index.search(query, explain=True)[0].id for _, query in texts] == list(map(str, range(count)))


def test_a_subject_added_after_training_is_found_across_languages(folder):
    index = Index.open(folder)
    bees = Document(
        id="bees", text="Beekeepers shall register each beehive and label the honey of their bees."
    )
    assert not index.add([bees]).retrained
    assert index.search("miel de abejas")[0].id == "bees"


def test_acts_with_one_long_preamble_are_told_apart(folder, demo_acts):
    preamble = "\n".join(act.text for act in demo_acts if act.lang == "en") * 3
    endings = {
        "bees": "Beekeepers shall label their honey.",
        "lifts": "Elevators and escalators need inspection.",
    }
    index = Index.open(folder)
    index.add([Document(id=id, lang="en", text=f"{preamble}\n{ending}") for id, ending in endings.items()])
    for query, id in ("miel", "bees"), ("ascenseur", "lifts"):
        hit = index.search(query, languages="en")[0]
        assert hit.id == id and endings[id] in hit.passage


@pytest.mark.parametrize("candidates", ["auto", "exact", "postings", "kdtree"])
def test_the_hierarchy_alone_gives_no_arbitrary_hits(demo, candidates):
    with pytest.raises(CrosslexError, match="No word of the query"):
        demo.search("xqzzt blorfing", rerank=False, candidates=candidates)
    assert demo.search("giraffe", rerank=False, candidates=candidates) == []


def test_gibberish_has_no_topics_and_no_labels(demo):
    for ask in demo.topics, demo.classify:
        with pytest.raises(CrosslexError, match="No word of the query"):
            ask("xqzzt blorfing")
    assert demo.topics("giraffe") == []


def test_a_hit_of_stop_words_does_not_stop_the_explaining(tmp_path):
    acts = [
        Document(id="cod", lang="en", text="Fishing for cod"),
        Document(id="blank", lang="en", text="of the"),
    ]
    hits = Index.build(acts, tmp_path / "index").search("bacalao", rerank=False, explain=True)
    assert [hit.id for hit in hits if hit.explanation.concepts] == ["cod"]


def test_a_batch_keeps_its_options_for_every_query(demo):
    answers = demo.search_many(["pesca"] * 2, languages=iter(["fr"]), label=iter(["fisheries"]))
    assert [{hit.lang for hit in answer.hits} for answer in answers] == [{"fr"}] * 2


def test_what_is_no_text_is_not_searched_for_by_its_spelling(demo):
    answers = demo.search_many([Path("waste.txt"), b"waste", float("nan")])
    assert [(answer.hits, "pass a string" in answer.error) for answer in answers] == [((), True)] * 3
    assert [list(answer.hits) for answer in demo.search_many("pesca")] == [demo.search("pesca")]


def test_pages_neither_repeat_nor_drop_acts_when_deeper_ones_see_more_candidates(demo, monkeypatch):
    monkeypatch.setattr("crosslex.searching.ranking.FEWEST_CANDIDATES", 1)
    monkeypatch.setattr("crosslex.searching.ranking.PAGE_DEPTHS", (3, 7, 200))
    for query in "article authority member state", "pesca", "contrôle des produits":
        paged = [hit.id for offset in range(0, 90, 3) for hit in demo.search(query, k=3, offset=offset)]
        assert sorted(paged) == sorted(hit.id for hit in demo.search(query, k=90))


@pytest.mark.parametrize("setting", [{"seed": -1}, {"alpha": float("nan")}, {"beta": float("inf")}])
def test_a_setting_out_of_range_is_named(tmp_path, demo_acts, setting):
    with pytest.raises(CrosslexError, match=next(iter(setting))):
        Index.build(demo_acts, tmp_path / "index", **setting)


def test_a_translation_comes_before_siblings_that_differ_in_their_numbers(folder, demo_acts):
    bodies = {act.lang: act.text for act in demo_acts if act.id == "demo-customs-1"}
    orders = {
        (lang, str(n)): f"{bodies[lang]}\n{word} {110 + n}, {220 + n}, {330 + n}."
        for lang, word in (("en", "Headings"), ("fr", "Positions"))
        for n in range(4)
    }
    index = Index.open(folder)
    index.add([Document(id=id, lang=lang, text=text) for (lang, id), text in orders.items() if lang == "fr"])
    assert [index.search(orders["en", id], languages="fr")[0].id for id in "0123"] == list("0123")
