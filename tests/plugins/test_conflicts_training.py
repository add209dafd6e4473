import csv

import numpy as np
import pytest
from typer.testing import CliRunner

from crosslex.cli.main import create_app
from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.conflicts import Model, find_conflicts, find_norms
from crosslex.plugins.conflicts.lenet import lenet_logit, match_matrix

torch = pytest.importorskip("torch")
pytest.importorskip("sklearn")

ACTS = ["paint the fence", "insure the barn", "prune the orchard", "drain the pond", "heat the stable"]
DUTIES = [f"The Tenant shall {act} every spring." for act in ACTS]
BANS = [f"The Tenant shall not {act}." for act in ACTS]
FACTS = [f"The previous owner used to {act}." for act in ACTS]


def write_rows(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return str(path)


def train(folder, *pairs, options=()):
    (folder / "lease.txt").write_text("\n".join(DUTIES + FACTS + BANS), "utf-8")
    arguments = ["--pairs", write_rows(folder / "pairs.csv", ("a", "b", "label"), *pairs), *options]
    command = ["train-conflicts", str(folder / "lease.txt"), *arguments, "--out", str(folder / "own.npz")]
    return CliRunner().invoke(create_app(), command, catch_exceptions=False)


def test_the_matrix_marks_equal_characters():
    assert np.argwhere(match_matrix("Norm z", "form")).tolist() == [[1, 1], [2, 2], [3, 3]]


def test_numpy_runs_the_network_as_pytorch_does():
    from crosslex.plugins.conflicts.training.network import build_lenet

    weights, network = Model.load().lenet, build_lenet().eval()
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    for matrix in match_matrix(DUTIES[0], BANS[0]), np.random.default_rng(0).random((200, 200)) < 0.1:
        expected = network(torch.from_numpy(matrix).float()[None, None]).item()
        assert lenet_logit(weights, matrix) == pytest.approx(expected, abs=1e-4)


def test_a_model_is_trained_on_the_users_own_labels(tmp_path):
    labelled = [(text, "norm") for text in DUTIES + BANS] + [(text, "Non-norm") for text in FACTS]
    sentences = write_rows(tmp_path / "sentences.csv", ("text", "label"), *labelled)
    pairs = [(*pair, "conflict") for pair in zip(DUTIES, BANS, strict=True)]
    result = train(tmp_path, *pairs, (*DUTIES[:2], "non-conflict"), options=["--sentences", sentences])
    assert "Of the 5 known conflicts, 5 were found" in result.stderr

    model = Model.load(tmp_path / "own.npz")
    new = [
        "The Tenant shall clean the roof.",
        "The Tenant shall clean the well.",
        "The Tenant shall not clean the roof.",
    ]
    document = Document(text=" ".join([*new, FACTS[0]]), lang="en")
    assert [norm.text for norm in find_norms(document, model=model)] == new
    first = find_conflicts([document], model=model)[0]
    assert (first.a.text, first.b.text) == (new[0], new[2])


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        (("Nobody wrote this sentence.", "Nor this one.", "conflict"), "No known conflict was found"),
        ((DUTIES[0], BANS[0], "maybe"), "line 2: the label 'maybe' is unknown"),
    ],
)
def test_unusable_labels_are_named(tmp_path, pair, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path, pair)
    assert not (tmp_path / "own.npz").exists()
