"""A collection whose acts are mostly about a sector, and judges who care only for the remedy in them."""

import csv
import io
import json
import os
import random
import secrets
import subprocess
import sys
from dataclasses import replace
from itertools import cycle

import pytest
from stores.forwarding import ask

from crosslex import CrosslexError, Document, Index
from crosslex.errors import InputError, NotFoundError
from crosslex.plugins import refine
from crosslex.plugins.refine import Judgement, Recipe
from crosslex.stores.base import OutdatedViewError

SECTORS = {
    "en": [
        "fish vessel harbour net sea whale",
        "milk cheese cow farm butter barn",
        "train railway station wagon bridge tunnel",
        "bank money coin loan debt gold",
    ],
    "es": [
        "pez buque puerto red mar ballena",
        "leche queso vaca granja mantequilla granero",
        "tren ferrocarril estación vagón puente túnel",
        "banco dinero moneda préstamo deuda oro",
    ],
}
REMEDIES = {
    "en": ["prison crime", "tax tariff", "doctor hospital"],
    "es": ["cárcel crimen", "impuesto arancel", "médico hospital"],
}
NUMBERS = range(96)
JUDGED, UNSEEN = NUMBERS[:72], NUMBERS[72:]


def act(number, lang="en"):
    draw = random.Random(number)
    words = draw.choices(SECTORS[lang][number % 4].split(), k=14) + REMEDIES[lang][number % 3].split()
    words += draw.choices(" ".join(SECTORS[lang]).split(), k=4)
    draw.shuffle(words)
    return Document(id=str(number), lang=lang, text=" ".join(words))


def pairs_among(numbers):
    draw = random.Random(1)
    return [
        Judgement(str(a), str(b), a % 3 == b % 3)
        for a in numbers
        for b in draw.sample([other for other in numbers if other != a], 5)
    ]


PAIRS = pairs_among(JUDGED)


def scores(index, reference, **options):
    return {hit.id: hit.score for hit in index.search(id=str(reference), k=200, **options)}


def correctly_ranked(index, prefix="", **options):
    """Among acts that no judgement names."""
    right = []
    for a in UNSEEN:
        found = scores(index, f"{prefix}{a}", **options)
        highs, lows = (
            [found.get(f"{prefix}{b}", 0) for b in UNSEEN if b != a and (a % 3 == b % 3) == similar]
            for similar in (True, False)
        )
        right += [(high > low) + (high == low) / 2 for high in highs for low in lows]
    return sum(right) / len(right)


def write_pairs(path, pairs):
    path.write_text("a,b,label\n" + "".join(f"{pair.a},{pair.b},{pair.label}\n" for pair in pairs))
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Index.build(map(act, NUMBERS), tmp_path_factory.mktemp("plain") / "index")


@pytest.fixture(scope="module")
def trained(original, tmp_path_factory):
    index = original.copy(tmp_path_factory.mktemp("trained") / "index")
    refine.train(index, PAIRS)
    return index


@pytest.fixture
def plain(original, tmp_path):
    return original.copy(tmp_path / "plain")


@pytest.fixture
def refined(trained, tmp_path):
    return trained.copy(tmp_path / "refined")


def test_search_learns_what_the_judges_care_for(original, trained):
    report = refine.status(trained)
    assert correctly_ranked(original) < 0.75 < 0.9 < correctly_ranked(trained)
    assert report.before.correctly_ranked == pytest.approx(correctly_ranked(original), abs=0.1)
    assert report.after.correctly_ranked == pytest.approx(correctly_ranked(trained), abs=0.1)
    assert report.after.gap > report.before.gap
    assert (report.stored, report.judgements, report.pooled) == (True, len(PAIRS), False)


def test_the_figures_come_from_the_scores_of_search(tmp_path):
    import numpy as np

    from crosslex.plugins.refine.judged import JudgedActs

    documents = [act(number, lang) for number in NUMBERS[:40] for lang in ("en", "es")[: 1 + number % 2]]
    long = Document(id="long", lang="en", text="\n".join(act(number).text for number in range(100, 160)))
    index, pairs = Index.build([*documents, long], tmp_path), pairs_among(NUMBERS[:40])
    pairs += [Judgement("0", "long", True), Judgement("long", "1", False)]

    def searched():
        return [scores(index, pair.a).get(pair.b, 0) for pair in pairs[-22:]]

    before, report, after = searched(), refine.train(index, pairs), searched()
    with index.store.view() as view:
        acts = JudgedActs(view, view.model(), pairs, Recipe(), None)
        measured = acts.scores(np.arange(len(pairs))[-22:], refine.load_reranker(index))
    assert report.stored
    np.testing.assert_allclose(measured, [before, after], atol=1e-5)


def test_a_document_stays_its_own_best_match(trained):
    for document in map(act, NUMBERS):
        best = trained.search(document, k=1)[0]
        assert (best.id, best.score) == (document.id, pytest.approx(1, abs=0.005))


def test_keywords_and_the_hierarchy_are_ranked_as_before(original, trained):
    assert trained.search("whale", lang="en") == original.search("whale", lang="en")
    assert scores(trained, 0, rerank=False) == scores(original, 0, rerank=False)


def test_judgements_in_one_language_help_another(tmp_path):
    spanish = [replace(act(number, "es"), id=f"es{number}") for number in NUMBERS]
    index = Index.build([*map(act, NUMBERS), *spanish], tmp_path)
    before = correctly_ranked(index, "es", languages="es")
    refine.train(index, PAIRS)
    assert correctly_ranked(index, "es", languages="es") > before + 0.1
    assert index.search("peixe navio porto rede mar baleia crime prisão imposto leite", lang="pt")
    assert {(pair.a[:2], pair.b[:2]) for pair in refine.propose(index, languages=["es"])} == {("es", "es")}
    with pytest.raises(InputError, match="one language"):
        refine.train(index, recipe=Recipe(embedding="words"))


@pytest.mark.parametrize("recipe", [Recipe(dimensions=8), Recipe(layers=3)])
def test_narrower_and_deeper_networks(plain, trained, recipe):
    assert refine.train(plain, PAIRS, recipe).stored
    assert correctly_ranked(plain) > 0.9
    assert scores(plain, 0) != scores(trained, 0)
    assert refine.load_reranker(plain).shifts.vectors.shape[1] == recipe.dimensions or recipe.layers > 1
    assert refine.train(plain).recipe == recipe


@pytest.mark.parametrize("loaded", [True, False])
def test_word_vectors_as_the_baseline_outlast_retraining(plain, tmp_path, loaded):
    pytest.importorskip("gensim")
    words, draw = " ".join(SECTORS["en"] + REMEDIES["en"]).split(), random.Random(0)
    rows = [" ".join([word, *(str(draw.gauss()) for _ in range(12))]) for word in words]
    (file := tmp_path / "vectors.txt").write_text(f"{len(words)} 12\n" + "\n".join(rows))
    foreign = plain.search(act(0, "es"))
    refine.train(plain, PAIRS, Recipe(embedding="words"), vectors=file if loaded else None)
    assert plain.search(act(0, "es")) == foreign
    file.unlink()
    plain.add(act(200))
    plain.retrain()
    assert refine.status(plain).recipe.embedding == "words"
    assert correctly_ranked(plain) > 0.85


def test_undo_restores_plain_search_and_keeps_the_judgements(original, trained, refined):
    assert scores(refined, 0) == scores(trained, 0) != scores(original, 0)
    assert refine.undo(refined)
    assert not refine.undo(refined)
    assert scores(refined, 0) == scores(original, 0)
    refined.retrain()
    assert refine.status(refined) is None
    assert refine.judgements(refined) == PAIRS


def test_retraining_renews_it_without_the_removed_acts(refined):
    refined.remove("0", "1")
    assert "1" not in scores(refined, 4)
    refined.retrain(seed=5)
    assert refine.status(refined).unused == sum(bool({pair.a, pair.b} & {"0", "1"}) for pair in PAIRS) > 0
    assert correctly_ranked(refined) > 0.9
    assert refine.train(refined, PAIRS).stored  # the same file again
    assert refine.judgements(refined) == PAIRS


@pytest.mark.skipif("CROSSLEX_TEST_CLUSTER" not in os.environ, reason="no cluster: set CROSSLEX_TEST_CLUSTER")
def test_in_a_cluster(original, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSLEX_CACHE", str(tmp_path))
    server, name = os.environ["CROSSLEX_TEST_CLUSTER"].rstrip("/"), f"crosslex-test-{secrets.token_hex(4)}"
    try:
        index = trained.copy(f"{server}/{name}")
        assert scores(index, 0) == pytest.approx(scores(trained, 0), abs=1e-3)
        refine.undo(index)
        assert scores(index, 0) == pytest.approx(scores(original, 0), abs=1e-3)
        assert refine.train(index).stored
        index.remove("1")
        index.retrain()
        assert correctly_ranked(Index.open(f"{server}/{name}")) > 0.9
        assert refine.judgements(index) == PAIRS
    finally:
        for made in ask(server, "GET", f"/{name}*/_alias")[1]:
            ask(server, "DELETE", f"/{made}")


def test_a_view_that_a_retraining_outdates_is_taken_again(plain, monkeypatch):
    view, turns = plain.store.view, cycle([True, False])

    def every_other_view(whole=True):
        if next(turns):
            raise OutdatedViewError("The index has moved on.")
        return view(whole)

    monkeypatch.setattr(plain.store, "view", every_other_view)
    report = refine.train(plain, PAIRS)
    assert report.stored and refine.status(plain) == report
    assert len(refine.propose(plain, 3)) == 3
    plain.retrain(seed=1)
    assert refine.status(plain).stored


def test_a_network_is_never_applied_to_another_model(plain, refined, monkeypatch, caplog):
    monkeypatch.setattr(refine, "after_training", lambda index: None, raising=False)  # as after a crash
    for index in plain, refined:
        index.add(act(200), act(201))
        index.retrain()
    assert scores(refined, 0) == scores(plain, 0)
    assert refine.status(refined) is None
    assert "earlier model" in caplog.text
    assert refine.train(refined).stored
    assert correctly_ranked(refined) > 0.9


def test_it_rests_while_the_judged_acts_are_gone(refined, caplog):
    refined.remove(map(str, JUDGED))
    refined.retrain()
    assert refine.status(refined) is None
    assert "no longer refined" in caplog.text
    assert scores(refined, 80)
    refined.add(map(act, JUDGED))
    assert refine.status(refined).judgements == len(PAIRS)


@pytest.mark.parametrize("seed", range(6))
def test_meaningless_labels_are_kept_but_change_nothing(original, plain, seed):
    draw = random.Random(seed)
    noise = [replace(pair, similar=draw.random() < 0.4) for pair in PAIRS]
    assert not refine.train(plain, noise).stored
    assert scores(plain, 0) == scores(original, 0)
    assert refine.judgements(plain) == noise


def test_one_pair_a_reference_is_enough(plain):
    report = refine.train(plain, PAIRS[::5])
    assert report.pooled
    assert report.after.correctly_ranked > report.before.correctly_ranked


def test_past_the_limit_the_latest_judgements_are_learned(plain, monkeypatch):
    monkeypatch.setattr("crosslex.plugins.refine.training.MOST_DOCUMENTS", 48)
    report = refine.train(plain, pairs_among(NUMBERS[:40]) + pairs_among(NUMBERS[48:]))
    assert (report.judgements, report.unused) == (5 * 48, 5 * 40)


@pytest.mark.parametrize(
    ("pairs", "error", "message"),
    [
        (PAIRS[:10], InputError, "Too few pairs: 10 .* at least 30"),
        ([pair for pair in PAIRS if pair.similar], InputError, "are similar and 0 are not"),
        ([pair for pair in PAIRS if not pair.similar], InputError, "^0 pairs are similar"),
        ([*PAIRS, Judgement("1", "x", True), Judgement("y", "1", True)], NotFoundError, r"'x' \(nor 1 more"),
        ([*PAIRS, Judgement("1", "1", True)], InputError, "with itself"),
        ([*PAIRS, Judgement("1", "2", "not-similar")], InputError, "True or False"),
        ([Judgement("0", str(b), b % 3 == 0) for b in NUMBERS[1:]], InputError, "none can be left out"),
    ],
)
def test_unusable_pairs_are_refused_and_nothing_changes(plain, pairs, error, message):
    with pytest.raises(error, match=message):
        refine.train(plain, pairs)
    assert plain.info().plugins == ()


def test_judgements_add_up_and_can_be_revised_or_forgotten(plain):
    first, second, third = PAIRS[:3]
    revised = replace(first, similar=not first.similar)
    refine.record(plain, [first, second])
    refine.record(plain, [revised, third])
    assert refine.judgements(plain) == [revised, second, third]
    assert refine.forget(plain, [first, PAIRS[9]]) == 1
    assert refine.judgements(plain) == [second, third]


def test_a_newer_format_is_not_overwritten(plain):
    plain.attach("refine-judgements", lambda _: b'{"format": 2}')
    with pytest.raises(CrosslexError, match="upgrade"):
        refine.record(plain, PAIRS)


def test_proposals_are_neighbours_that_no_one_has_judged(refined):
    judged = {frozenset((pair.a, pair.b)) for pair in PAIRS}
    proposed = refine.propose(refined, 300)
    assert len({frozenset((pair.a, pair.b)) for pair in proposed} - judged) == 300
    assert all(int(pair.a) in UNSEEN for pair in proposed[:100])
    assert all(scores(refined, pair.a)[pair.b] == pair.score for pair in proposed[:12])
    assert {pair.a for pair in refine.propose(refined, 99, ["3", "5"])} == {"3", "5"}


def test_the_loop_through_a_spreadsheet(crosslex, plain, tmp_path):
    plain.add(Document(id="=1+1", lang="en", text="=HYPERLINK() \x1b[2J " + act(500).text))

    def run(*arguments):
        done = crosslex("refine", "--index", plain.store.location, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    sheet = run("--propose", 400, *(f"--id={id}" for id in ["=1+1", *JUDGED]))
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert "\x1b" not in sheet
    assert (rows[0]["a"], rows[0]["a_text"][:3]) == ("'=1+1", "'=H")
    rows[0]["label"] = "Not similar"
    for row in rows[50:]:
        row["label"] = "yes" if int(row["a"]) % 3 == int(row["b"].strip("'=").split("+")[0]) % 3 else "no"
    with (path := tmp_path / "pairs.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([rows[0].keys(), *(row.values() for row in rows)])

    report = run(path)
    assert "Correctly ranked" in report
    assert "search now uses it" in report
    exported = list(map(json.loads, run("--export", "--format", "jsonl").splitlines()))
    assert (len(exported), exported[0]) == (351, {"a": "=1+1", "b": rows[0]["b"], "label": "not-similar"})
    run("--undo")
    assert refine.status(plain) is None


def test_answers_at_the_prompt_survive_an_early_end(crosslex, plain):
    first, _, third = refine.propose(plain, 3)
    done = crosslex("refine", "--index", plain.store.location, "--judge", 9, stdin="Y\nwhat\ns\nn\n")
    assert done.returncode == 0
    assert "Too few pairs: 2" in done.stderr
    assert refine.judgements(plain) == [Judgement(first.a, first.b, True), Judgement(third.a, third.b, False)]


def test_the_command_fails_in_one_line(crosslex, plain, tmp_path):
    done = crosslex("refine", "--index", plain.store.location, write_pairs(tmp_path / "few.csv", PAIRS[:3]))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert crosslex("refine", "--undo", "--export").returncode == 2


def test_loading_the_plug_in_loads_no_numpy():
    code = "import sys, crosslex.plugins.refine; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
