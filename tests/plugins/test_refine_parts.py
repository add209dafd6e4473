"""Refinement's gradient, its measures and its reader, against independent references."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from crosslex.errors import InputError
from crosslex.plugins.refine import Judgement, Recipe, read_judgements
from crosslex.plugins.refine.measuring import Tally, folds
from crosslex.plugins.refine.network import Problem


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_the_gradient_matches_finite_differences(layers):
    random = np.random.default_rng(layers)
    editions = csr_array(([0.5, 0.5, 1, 1, 1, 1], ([0, 0, 1, 2, 3, 4], range(6))))
    a, b = np.array([(0, 1), (0, 2), (1, 3), (4, 2), (3, 0), (1, 0), (2, 3)]).T
    similar = np.array([True, False, False, True, False, True, False])
    problem = Problem(random.random((6, 3)), random.normal(size=(6, 6)), editions, a, b, similar, layers)
    weights = problem.start + 0.1 * random.normal(size=len(problem.start))
    differences = [
        (problem.loss(weights + step)[0] - problem.loss(weights - step)[0]) / 2e-6
        for step in 1e-6 * np.eye(len(weights))
    ]
    np.testing.assert_allclose(problem.loss(weights)[1], differences, atol=1e-6)


def test_a_worked_case():
    first = np.array([True, True, False, False]), np.array([0.9, 0.5, 0.6, 0.1])
    tied = np.array([True, False]), np.array([0.4, 0.4])
    figures = Tally.of([first, tied]).figures
    assert (figures.correctly_ranked, figures.gap) == pytest.approx((3.5 / 5, -0.05))


@given(st.lists(st.integers(0, 5), min_size=1), st.lists(st.integers(0, 5), min_size=1))
def test_correctly_ranked_counts_every_couple(highs, lows):
    similar = np.arange(len(highs + lows)) < len(highs)
    expected = np.mean([(high > low) + (high == low) / 2 for high, low in product(highs, lows)])
    assert Tally.of([(similar, np.array(highs + lows))]).figures.correctly_ranked == pytest.approx(expected)


@pytest.mark.parametrize(("references", "acts"), [(50, 60), (50, 2000), (5, 500), (3000, 3000)])
def test_no_tested_act_is_trained_on(references, acts):
    random = np.random.default_rng(0)
    pairs = np.column_stack([random.integers(references, size=300), random.integers(acts, size=300)])
    similar = random.random(300) < 0.3
    made = list(folds(pairs, similar))
    assert len(made) >= 6
    for fold in made:
        assert set(pairs[fold.trained].ravel()).isdisjoint(pairs[np.concatenate(fold.tested)].ravel())
        assert len(fold.trained) > 120
        assert all(set(similar[group]) == {True, False} for group in fold.tested)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", "a,b,label\n1,2,similar\n1,3,not-similar\n"),
        ("sheet.csv", "\ufeffMy pairs\r\n\r\nLabel;A;B;Note\r\nSí;1.0;2.0;x\r\n;1;9;\r\nNo similar;1;3;\r\n"),
        ("signs.tsv", "a\tb\tlabel\n1\t2\t1\n1\t3\t-1\n1\t2\t1.0\n"),
        ("words.csv", "a,b,label\n1,2,SIMILAR\n1,3,Not_Similar\n"),
        ("typed.jsonl", '{"a": 1, "b": 2, "label": true}\n{"a": "1", "b": 3.0, "label": 0}\n'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    assert read_judgements(path) == [Judgement("1", "2", True), Judgement("1", "3", False)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,label\n1,2,maybe\n", "line 2: The label 'maybe' is unknown"),
        ("a,b,label\n1,2,0.7\n", "The label '0.7' is unknown"),
        ("a,b,label\n1,2,yes\n1,3,no\n1,2,no\n", "line 4: It contradicts line 2"),
        ("a,b,label\n1,1,yes\n", "line 2: It pairs '1' with itself"),
        ("a,b,label\n1,,yes\n", "line 2: It has no value for 'b'"),
        ("a,b,verdict\n1,2,yes\n", "No row .* has a 'label'"),
        ("first,second,label\n1,2,yes\n", "No header names the column 'a' and 'b'"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    (path := tmp_path / "pairs.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_judgements(path)


@pytest.mark.parametrize("mistake", [{"embedding": "bert"}, {"dimensions": 1}, {"layers": 0}])
def test_a_mistaken_recipe_is_refused(mistake):
    with pytest.raises(InputError, match=str(*mistake.values())):
        Recipe(**mistake)
