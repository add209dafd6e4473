"""Every store answers alike."""

import json
from dataclasses import replace

import pytest
from stores.acts import ACTS, BURIED, COD, DEMO, contents, ids, in_order

from crosslex import CrosslexError, Index


def test_documents_come_back_whole(shared):
    assert contents(shared) == in_order(ACTS)
    assert shared.show("omnibus") == [ACTS[-1]]
    assert [edition.lang for edition in shared.show("demo-fisheries-1")] == ["en", "es"]
    assert shared.info().languages == {"en": 12, "es": 10}


def test_a_document_is_its_own_best_match(shared):
    for document in ACTS[::4]:
        best = shared.search(document)[0]
        assert (best.id, best.lang) == (document.id, document.lang)
        assert best.score == pytest.approx(1, abs=0.02)


def test_an_act_is_shown_once_in_the_readers_language(shared):
    hits = shared.search("quotas de pêche du cabillaud", lang="fr", prefer="es", k=50)
    assert (hits[0].id, hits[0].lang, hits[0].editions) == ("demo-fisheries-1", "es", ("en",))
    assert len(set(ids(hits))) == len(hits)
    assert {hit.lang for hit in shared.search(COD, languages="es")} == {"es"}
    assert "demo-fisheries-1" not in ids(shared.search(id="demo-fisheries-1"))


def test_a_buried_clause_and_a_rare_name_are_found_with_their_passage(shared):
    for query in "beekeepers must register their hives", "theft of honey from hives", "Zorblat":
        hit = shared.search(query, lang="en", explain=True)[0]
        assert hit.id == "omnibus"
        assert BURIED in hit.passage
        assert len(hit.passage) < 1400
        assert hit.explanation.concepts


def test_a_first_line_stands_in_for_a_title(shared):
    hit = shared.search("logbook of fishing vessels that catch cod fines", lang="en")[0]
    assert (hit.id, hit.title) == ("undated", "Fishing vessels that catch cod shall keep a logbook.")


@pytest.mark.parametrize(
    ("filters", "passes"),
    [
        ({"label": "FISHERIES"}, lambda d: "fisheries" in d.labels),
        ({"label": ["fisheries", "unheard of"]}, lambda d: "fisheries" in d.labels),
        ({"label": '" OR *'}, lambda d: False),
        ({"where": {"court": "north"}}, lambda d: d.metadata.get("court") == "North"),
        (
            {"where": {"court": "South", "panel": [0, 1]}},
            lambda d: d.metadata.get("court") == "South" and d.metadata["panel"][0] < 2,
        ),
        ({"since": "2019"}, lambda d: d.date >= "2019"),
        ({"until": "2015"}, lambda d: "" < d.date < "2016"),
        ({"since": "2015-03-12", "until": "2015-03-12"}, lambda d: d.date == "2015-03-12"),
    ],
)
def test_filters_keep_exactly_what_passes(shared, filters, passes):
    query = {"text": " ".join(d.title for d in ACTS[:10]), "lang": "en", "languages": "en", "k": 50}
    passing = {d.id for d in ACTS if d.lang == "en" and passes(d)}
    assert set(ids(shared.search(**query, **filters))) == passing


@pytest.mark.parametrize(
    "options", [{}, {"rerank": False}, *({"candidates": c} for c in ("exact", "postings", "kdtree"))]
)
def test_scores_are_those_of_a_folder(shared, reference, options):
    for query in COD, DEMO["fr"][4]:
        wanted = {hit.id: hit.score for hit in reference.search(query, k=50, **options)[:4]}
        found = {hit.id: hit.score for hit in shared.search(query, k=50, **options)}
        assert wanted
        assert {id: found.get(id) for id in wanted} == pytest.approx(wanted, abs=2e-3)


def test_pages_follow_on(shared):
    assert (
        ids(shared.search(COD, k=2) + shared.search(COD, k=2, offset=2))
        == ids(shared.search(COD, k=10_000))[:4]
    )


def test_labels_and_topics(shared, reference):
    assert shared.classify("cuotas de pesca del bacalao")[0].label == "fisheries"
    assert shared.topics() == reference.topics()
    assert shared.topics(COD) == reference.topics(COD)


def test_a_copy_back_to_a_folder_is_the_same_index(shared, reference, tmp_path):
    back = shared.copy(tmp_path / "back")
    assert contents(back) == contents(reference)
    assert back.search(COD) == reference.search(COD)
    assert replace(back.info(), location="") == replace(reference.info(), location="")
    with pytest.raises(CrosslexError, match="an index already"):
        back.copy(shared.store.location)


def test_what_is_missing_is_named(shared, new_place):
    with pytest.raises(CrosslexError, match="No document has the id 'nothing'"):
        shared.show("nothing")
    for attempt in Index.open, lambda place: Index(place).retrain(), lambda place: Index(place).remove("a"):
        with pytest.raises(CrosslexError, match="There is no index"):
            attempt(new_place())


def test_the_command_line_from_an_empty_place_to_a_backup(crosslex, new_place, tmp_path):
    (source := tmp_path / "acts.jsonl").write_text("\n".join(json.dumps(vars(d)) for d in ACTS[:4]))
    environment = {"CROSSLEX_INDEX": new_place()}

    def run(*arguments):
        done = crosslex(*arguments, env=environment)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert "4 added" in run("index", source)
    environment["CROSSLEX_CACHE"] = str(tmp_path / "another machine")
    assert json.loads(run("search", COD, "--format", "jsonl"))["hits"][0]["id"] == ACTS[0].id
    assert "1 removed" in run("remove", ACTS[0].id)
    assert "3 copied" in run("copy", tmp_path / "backup")
    assert sorted(json.loads(line)["id"] for line in run("export").splitlines()) == sorted(ids(ACTS[1:4]))
