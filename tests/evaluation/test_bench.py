import json
import string
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from crosslex import Index, read
from crosslex.cli.main import create_app
from crosslex.errors import InputError
from crosslex.evaluation.embedding import embed
from crosslex.evaluation.indexed import index_ranker
from crosslex.evaluation.pools import evaluate
from crosslex.evaluation.protocols import strict
from crosslex.evaluation.systems import System

DEMO = Path(__file__).parents[2] / "corpora" / "demo"


def bench(*arguments):
    result = CliRunner().invoke(
        create_app(["bench"]), ["bench", *map(str, arguments)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result


def records(*arguments):
    rows = map(json.loads, bench(*arguments, "--format", "jsonl").stdout.splitlines())
    return {row["system"]: row for row in rows}


def systems(*names):
    return [f"--system={name}" for name in names]


@pytest.fixture(scope="module")
def default_run(crosslex, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trec")
    done = crosslex("bench", DEMO, "--queries", 20, "--format", "jsonl", "--trec", folder)
    assert (done.returncode, done.stderr) == (0, "")
    return {row["system"]: row for row in map(json.loads, done.stdout.splitlines())}, folder


def test_by_default_all_models_meet_the_baselines(default_run):
    rows, _ = default_run
    assert {name: list(row["pools"]) for name, row in rows.items()} == {
        "anchored": ["whole", "half"],
        "lda": ["whole", "half"],
        "labeled-lda": ["half"],
        "tfidf": ["whole", "half"],
        "random": ["whole", "half"],
    }
    assert rows["anchored"]["precision@5"] > 0.45 > 0.2 > rows["random"]["precision@5"]
    assert rows["anchored"]["translation_first"] == 1
    assert rows["random"]["gain"]["high"] < 0
    assert "b_cubed_f1" in rows["lda"]
    for row in rows.values():
        low, high = row["intervals"]["precision@5"]
        assert low <= row["precision@5"] <= high
    assert rows["lda"]["index_seconds"] > 0
    assert rows["lda"]["query_milliseconds"] > 0
    assert rows["lda"]["memory_megabytes"] > rows["random"]["memory_megabytes"]


def test_trec_eval_gets_the_same_figures_from_the_files(default_run):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    rows, folder = default_run
    for name, row in rows.items():
        for pool, figures in row["pools"].items():
            qrels = pytrec_eval.parse_qrel((folder / f"{pool}.qrels").read_text().splitlines())
            run = pytrec_eval.parse_run((folder / f"{pool}.{name}.run").read_text().splitlines())
            assert len(qrels) == figures["queries"]
            measured = pytrec_eval.RelevanceEvaluator(qrels, {"P_5", "ndcg_cut_10"}).evaluate(run).values()
            for ours, theirs in ("precision@5", "P_5"), ("ndcg@10", "ndcg_cut_10"):
                assert figures[ours] == pytest.approx(
                    sum(one[theirs] for one in measured) / len(qrels), abs=1e-4
                )


def test_the_figures_are_those_of_an_ordinary_index(default_run, tmp_path):
    task = strict(read(DEMO), queries=20)
    index, pool = Index.build(task.given(), tmp_path), task.pools["whole"]
    plain = evaluate(
        pool, lambda case: [hit.id for hit in index.search(case.query, languages=case.language, k=11)]
    )
    assert plain.rankings == evaluate(pool, index_ranker(index, pool)).rankings
    assert default_run[0]["anchored"]["ndcg@10"] == round(plain.mean("ndcg@10"), 4)


def test_the_papers_protocol_as_a_table_and_a_plot(tmp_path):
    pytest.importorskip("matplotlib")
    arguments = (
        "--protocol",
        "paper",
        "--languages",
        "en,es",
        "--no-rerank",
        "--plot",
        tmp_path / "new" / "p.svg",
    )
    lines = bench(DEMO, *systems("labeled-lda", "random"), *arguments).stdout.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("Pool")] == ["en-es:", "en:", "es:"]
    assert sum(line.startswith("labeled-lda") for line in lines) == 4
    assert (tmp_path / "new" / "p.svg").read_text(encoding="utf-8").count(">labeled-lda<") == 3


def test_exact_distances_find_what_chance_does_not():
    names = [f"lda:sweeps=100,distance={name}" for name in ("kl", "js", "s2jsd", "hellinger")]
    rows = records(DEMO, *systems(*names), "--languages", "en,fr")
    assert min(row["ndcg@10"] for row in rows.values()) > 0.5  # chance gives 0.2
    assert rows[names[1]]["ndcg@10"] == rows[names[2]]["ndcg@10"]


def test_a_corpus_in_one_language_is_measured_within_it():
    result = bench(DEMO / "pt.jsonl", *systems("tfidf"), "--format", "jsonl")
    assert "one language" in result.stderr
    row = json.loads(result.stdout)
    assert row["queries"] == 30
    assert row["precision@5"] > 0.3
    assert "translation_first" not in row


def test_texts_without_words_score_zero_and_stop_nothing(tmp_path):
    rows = [asdict(one) for one in read(DEMO / "en.jsonl")] + [{"id": "x", "text": "of the", "labels": ["x"]}]
    (tmp_path / "acts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    measured = records(tmp_path / "acts.jsonl", "--lang", "en", *systems("anchored", "tfidf"))
    assert [row["queries"] for row in measured.values()] == [31] * 2
    assert all(0.5 < row["ndcg@10"] <= round(30 / 31, 4) for row in measured.values())


class Letters:
    """Stands in for a neural model: a text's vector counts its letters."""

    max_seq_length = 128

    def encode(self, texts, **options):
        counts = np.array([[text.count(letter) for letter in string.ascii_lowercase] for text in texts])
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)


def test_an_encoder_is_centred_and_its_cache_keeps_the_cost(tmp_path, monkeypatch):
    monkeypatch.setattr("crosslex.evaluation.embedding.load_encoder", lambda name: Letters())
    task, model = strict(read(DEMO)), f"encoder:{tmp_path / 'absent'}"
    vectors, seconds, _ = embed(str(tmp_path / "absent"), task.documents, tmp_path / "cache")

    languages, pool = np.array([one.lang for one in task.documents]), task.pools["whole"]
    vectors = np.array(
        [
            vector - vectors[languages == lang].mean(axis=0)
            for vector, lang in zip(vectors, languages, strict=True)
        ]
    )
    cosines = vectors @ vectors.T / np.linalg.norm(vectors, axis=1)

    def rank(case):
        rows = pool.rows(case.language)
        return sorted(rows, key=lambda id: -cosines[case.row, rows[id]])

    (row,) = records(DEMO, *systems(model), "--cache", tmp_path / "cache").values()
    assert row["ndcg@10"] == pytest.approx(evaluate(pool, rank).mean("ndcg@10"), abs=0.002)
    assert row["index_seconds"] == round(seconds, 2)


def test_a_systems_options_reach_its_settings():
    system = System.named(
        "LDA: no-rerank, topics=500,min-df=0.01,hashing=centroid,all-synsets,candidates=kdtree"
    )
    settings = system.recipe.settings
    assert (settings.topics, settings.min_df, settings.hashing) == (500, 0.01, "centroid")
    assert (system.rerank, system.candidates, settings.filter_synsets) == (False, "kdtree", False)
    assert System.named("lda", rerank=False).recipe == System.named("lda:distance=js").recipe


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (systems("bm25"), "no system 'bm25'; choose from anchored"),
        (systems("lda:fast"), "no option 'fast'"),
        (systems("lda:topics=many"), "'topics' of a system cannot be 'many'"),
        (systems("lda:topics=0"), "must be above 0"),
        (systems("lda:distance=cosine"), "no distance 'cosine'"),
        (["--pool", "third"], "choose from whole, half, mixed"),
        (["--pool", "whole"], "labeled-lda learns the labels .* add --pool half"),
        (["--plot", "plot.gif"], "ends in .png"),
    ],
)
def test_mistakes_are_named_before_the_long_part(arguments, message):
    with pytest.raises(InputError, match=message):
        bench(DEMO, *arguments)
