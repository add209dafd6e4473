import random

import numpy as np
import pytest
from scipy import stats

from crosslex import Document
from crosslex.errors import InputError
from crosslex.evaluation.metrics import bootstrap
from crosslex.evaluation.pools import Pool, evaluate
from crosslex.evaluation.protocols import paper, strict
from crosslex.thesaurus import Thesaurus


def corpus(acts=30, languages=("en", "es", "fr"), seed=0):
    chance = random.Random(seed)
    labels = [tuple(chance.sample("abcdefghijklmnop", chance.randint(1, 2))) for _ in range(acts)]
    return [
        Document(id=f"act{number}", lang=lang, text=f"text {number}", labels=own, metadata={"theme": own})
        for number, own in enumerate(labels)
        for lang in languages
    ]


@pytest.mark.parametrize("seed", range(3))
def test_metrics_equal_trec_eval(seed):
    pytrec_eval = pytest.importorskip("pytrec_eval")
    chance, pool = random.Random(seed), strict(corpus(seed=seed)).pools["whole"]
    annotations = [chance.sample(range(12), 2) for _ in pool.documents]
    hits, qrels, runs, clusters = [], {}, {}, {}
    for number, case in enumerate(pool.cases):
        hits.append(chance.sample(list(pool.rows(case.language)), chance.randint(2, 11)))
        others = [
            (row, one)
            for row, one in enumerate(pool.documents)
            if one.lang == case.language and one.id != case.query.id
        ]
        labels, name = set(pool.documents[case.row].labels), str(number)
        qrels[name] = {one.id: int(bool(labels & set(one.labels))) for _, one in others}
        runs[name] = {id: -rank for rank, id in enumerate(hits[-1]) if id != case.query.id}
        clusters[name] = {
            one.id: 1 for row, one in others if set(annotations[row]) & set(annotations[case.row])
        }
    answers = iter(hits)
    scores = evaluate(pool, lambda case: next(answers), annotations)

    ranked = {"precision@3": "P_3", "precision@5": "P_5", "precision@10": "P_10", "ndcg@10": "ndcg_cut_10"}
    unranked = {"b_cubed_precision": "set_P", "b_cubed_recall": "set_recall", "b_cubed_f1": "set_F"}
    for run, measures in (runs, ranked), (clusters, unranked):
        expected = pytrec_eval.RelevanceEvaluator(qrels, set(measures.values())).evaluate(run)
        for ours, theirs in measures.items():
            assert scores.values[ours] == pytest.approx([expected[name][theirs] for name in qrels])
            assert scores.mean(ours) > 0


def test_an_empty_result_scores_zero():
    pool = strict(corpus()).pools["whole"]
    scores = evaluate(pool, lambda case: [], [[] for _ in pool.documents])
    assert {metric: scores.mean(metric) for metric in scores.values} == dict.fromkeys(scores.values, 0)
    assert len(scores.values) == 8


def test_a_translation_counts_as_first_and_never_as_a_hit():
    acts = [("a", "en", "x"), ("a", "es", "x"), ("b", "es", "x"), ("c", "es", "y")]
    pool = Pool("p", [Document(id=id, lang=lang, text=id, labels=(label,)) for id, lang, label in acts], True)
    scores = evaluate(pool, lambda case: ["a", "c", "b"] if case.language == "es" else ["a"])
    assert scores.acts == ["a", "a", "b", "c"]
    assert scores.rankings == [["c", "b"], [], ["a"], ["a"]]
    assert scores.values["precision@5"].tolist() == [0.2, 0, 0.2, 0]
    assert scores.values["ndcg@10"] == pytest.approx([1 / np.log2(3), 0, 1, 0])
    assert scores.values["translation_first"] == pytest.approx([1, 1, np.nan, np.nan], nan_ok=True)


def test_a_hit_outside_the_pool_is_a_fault():
    with pytest.raises(ValueError, match="'act99' is not among"):
        evaluate(strict(corpus()).pools["half"], lambda case: ["act99"])


def test_foreign_share():
    pool = strict(corpus()).pools["mixed"]
    assert sorted(one.lang for one in pool.documents) == sorted(["en", "es", "fr"] * 10)

    def rank(case):
        foreign = [one.id for one in pool.documents if one.lang != case.query.lang]
        return foreign[:3] + [one.id for one in pool.documents if one.lang == case.query.lang]

    assert evaluate(pool, rank).mean("foreign_share") == pytest.approx(0.3)


def test_intervals_agree_with_scipy_and_resample_whole_acts():
    values = np.random.default_rng(1).random(200)
    expected = stats.bootstrap((values,), np.mean, method="percentile", random_state=0).confidence_interval
    for editions in 1, 12:
        estimate = bootstrap(values.repeat(editions), np.arange(200).repeat(editions).astype(str))
        assert (estimate.low, estimate.high) == pytest.approx(expected, abs=0.004)


def test_a_paired_difference_resolves_what_separate_intervals_cannot():
    pool = strict(corpus(60)).pools["whole"]

    def perfect(case):
        return [pool.documents[row].id for row in np.flatnonzero(pool.relevant(case))]

    good = evaluate(pool, perfect)
    worse = evaluate(pool, lambda case: perfect(case)[: 4 if case.row % 9 == 0 else 5])
    assert worse.estimate().high > good.estimate().low
    assert good.gain_over(worse).low > 0


@pytest.mark.parametrize(
    ("protocol", "fair"), [(strict, ["half"]), (paper, ["en-es-fr", "en-es", "en", "es", "fr"])]
)
def test_no_system_sees_a_label_that_it_is_judged_by(protocol, fair):
    task = protocol(corpus())
    assert [name for name in task.pools if task.is_fair(name)] == fair
    assert not any(one.labels or "theme" in one.metadata for one in task.given())
    taught = {one.id for one in task.given(labels=True) if one.labels}
    assert len(taught) == 15
    for pool in map(task.pools.get, fair):
        assert len({one.id for one in pool.documents} - taught) == 15
        assert not any(case.query.labels or case.query.metadata for case in pool.cases)


def test_the_papers_pools_are_unseen_and_judged_by_roots():
    thesaurus = Thesaurus({}, {label: ["root"] for label in "abcdefghijklmnop"})
    task = paper(corpus(2100, ("en", "pt")), thesaurus, queries=3)
    pool = task.pools["en-pt"]
    assert {one.id for one in pool.documents} == task.unseen
    assert (len(pool.documents), len(pool.cases)) == (1000, 3)
    assert pool.relevant(pool.cases[0]).sum() == 999


def test_the_order_of_the_input_does_not_matter():
    assert strict(corpus()[::-1]) == strict(corpus())


def test_editions_share_labels_and_unlabelled_acts_are_not_judged():
    more = [Document(id="act0", lang="pt", text="texto"), Document(id="loose", lang="en", text="text")]
    task = strict([*corpus(), *more])
    judged = {(one.id, one.lang): one.labels for one in task.pools["whole"].documents}
    assert judged["act0", "pt"] == judged["act0", "en"] != ()
    assert len(judged) == 91
    assert len(task.documents) == 92


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (corpus(3), "at least 4 acts with labels, and there are 3"),
        (
            [*corpus(), Document(id="act1", lang="en", text="other")],
            "Two different texts in en have the id 'act1'",
        ),
    ],
)
def test_unfit_corpora_are_refused(documents, message):
    with pytest.raises(InputError, match=message):
        strict(documents)
