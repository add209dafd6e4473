import json
import math
from random import Random

import numpy as np
import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from crosslex.errors import InputError
from crosslex.plugins.segment import register_commands, segment
from crosslex.plugins.segment.labels import Labelled
from crosslex.plugins.segment.language_model import encode
from crosslex.plugins.segment.segmenter import Segmenter
from crosslex.plugins.segment.words import learn_habits

torch = pytest.importorskip("torch")

from crosslex.plugins.segment.training.language_model import CharacterLSTM, export  # noqa: E402
from crosslex.plugins.segment.training.lessons import from_layout, relaid  # noqa: E402


def run(*arguments):
    """In this process, so that PyTorch loads once."""
    app = typer.Typer()
    register_commands(app)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def write_rules(path, seed, documents=12):
    """Rules in a house style that the shipped model lacks: a semicolon ends a sentence."""
    chance, rows = Random(seed), []
    for _ in range(documents):
        text, spans = "", []
        for number in range(12):
            party, deed = chance.choice(["tenant", "owner", "agent"]), chance.choice(["pay", "sign", "leave"])
            rule = f"the {party} shall {deed} within {chance.randint(2, 90)} days, as agreed"
            rule = f"{rule}." if number % 2 else f"{rule.capitalize()};"
            spans.append([len(text), len(text) + len(rule)])
            text += f"{rule} "
        rows.append(json.dumps({"text": text, "lang": "en", "spans": spans}))
    path.write_text("\n".join(rows))
    return path


def f1(*arguments):
    return json.loads(run("segment-score", *arguments, "--format", "jsonl"))["f1"]


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_numpy_lstms_agree_with_pytorch():
    torch.manual_seed(0)
    text, alphabet = "the court held that", np.uint32([0, *sorted(map(ord, set("the court")))])
    networks = CharacterLSTM(len(alphabet), 16), CharacterLSTM(len(alphabet), 16)
    expected = []
    with torch.no_grad():
        for network, codes in zip(
            networks, [encode(text, alphabet), encode(text[::-1], alphabet)], strict=True
        ):
            network.output.weight *= 10  # so that the state matters
            codes = torch.from_numpy(codes).long()
            scores = torch.cat([network.output.bias[None], network(codes[:-1])[0]])
            expected.append(math.exp(torch.nn.functional.cross_entropy(scores, codes)))
    found = export(alphabet, *networks).perplexity([text])
    assert [found.character_perplexity, found.backward_character_perplexity] == pytest.approx(expected, 1e-4)


def test_adapting_learns_a_house_style_and_keeps_the_rest(tmp_path):
    rules, unseen = write_rules(tmp_path / "rules.jsonl", 0), write_rules(tmp_path / "unseen.jsonl", 1)
    run("segment-train", rules, "-o", tmp_path / "mine.npz")
    assert f1(unseen) < 0.7
    assert f1(unseen, "--model", tmp_path / "mine.npz") > 0.98
    german = "§ 1 Miete\nDer Mieter hat gem. § 535 Abs. 2 BGB zu zahlen. Das gilt z.B. auch am 3. Mai."
    assert list(Segmenter.load(tmp_path / "mine.npz").spans(german)) == segment(german)


def test_training_everything_afresh(tmp_path):
    rules, unseen = write_rules(tmp_path / "rules.jsonl", 0), write_rules(tmp_path / "unseen.jsonl", 1)
    language, model = tmp_path / "language.npz", tmp_path / "mine.npz"
    run("segment-lm", "train", rules, "-o", language, "--size", 24, "--epochs", 40)
    run("segment-train", rules, "-o", model, "--afresh", "--language-model", language, "--raw", rules)
    found = json.loads(run("segment-lm", "perplexity", unseen, "--model", model, "--format", "jsonl"))
    assert max(found["character_perplexity"], found["backward_character_perplexity"]) < 2
    assert "shall" in run("segment-lm", "sample", "The owner", "--model", language, "--temperature", 0)
    assert f1(unseen, "--model", model) > 0.98


def test_training_refuses_what_it_cannot_use(tmp_path):
    one, model = write_rules(tmp_path / "one.jsonl", 0, documents=1), tmp_path / "mine.npz"
    (tmp_path / "short.jsonl").write_text('{"text": "It is void.", "spans": [[0, 11]]}')
    with pytest.raises(InputError, match="too few sentences"):
        run("segment-train", tmp_path / "short.jsonl", "-o", model)
    with pytest.raises(InputError, match="too few"):
        run("segment-lm", "train", one, "-o", model)
    with pytest.raises(InputError, match=r"name a \.npz file"):
        run("segment-train", one, "-o", one)
    assert not model.exists()


def test_layout_labels_only_what_it_makes_certain():
    lesson = from_layout(
        "It is void.\nNotices\nSee art. 5 of the Act. They lapse.\n(a) the rent is due.", "en"
    )

    def verdict(words):
        end = lesson.text.index(words) + len(words)
        return None if end in lesson.unsure else end in lesson.ends

    expected = {"void.": True, "Notices": True, "art.": False, "See": False, "Act.": None, "(a)": None}
    assert {words: verdict(words) for words in expected} == expected


@given(st.lists(st.sampled_from(["a", "end.", "Word", " ", "\r\n", "\n\n"])), st.integers(1, 30))
def test_a_new_layout_keeps_each_label_on_its_word(pieces, width):
    def labelled_prefixes(document):
        return {"".join(document.text[:end].split()) for end in document.ends}

    text = "".join(pieces)
    document = Labelled(text, "en", frozenset(at + 1 for at, mark in enumerate(text) if mark == "."))
    changed = relaid(document, "\n", width)
    assert changed.text.split() == text.split()
    assert labelled_prefixes(changed) == labelled_prefixes(document)


def test_habits_tell_abbreviations_and_names():
    habits = learn_habits(["Under art. 5 of the lease, as Smith says, all is void. "] * 5)
    assert (habits["art"], habits["smith"], habits["void"]) == ("330", "0?3", "300")
