import os
import pickle
import random

import numpy as np
import pytest

from crosslex.documents import Document
from crosslex.errors import InputError
from crosslex.plugins.match import Method, match

models = pytest.importorskip("gensim.models")

VECTORS = {"Dog": [1, 0, 0], "cat": [0.8, 0.6, 0], "rent": [0, 0, 1], "tenant": [0, 1, 0]}
CHAPTERS = [
    Document(id="pets", lang="en", text="The tenant has a cat."),
    Document(id="money", lang="en", text="The tenant owes rent."),
]
DOG = [Document(lang="en", text="A dog.")]


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr("crosslex.plugins.match.word_vectors._MOST_EPOCHS", 20)


def saved(path, words=VECTORS):
    vectors = models.KeyedVectors(len(next(iter(words.values()))))
    vectors.add_vectors(list(words), list(words.values()))
    vectors.save_word2vec_format(str(path), binary=path.suffix == ".bin")
    return path


def topical_corpus():
    topics = "dog cat rabbit hamster parrot leash", "rent deposit invoice interest payment account"
    choose = random.Random(0).choices
    return [Document(lang="en", text=" ".join(choose(topic.split(), k=12))) for topic in topics * 300]


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
@pytest.mark.parametrize(("average", "cat_weight"), [("plain", 1), ("tfidf", np.log(3 / 2) + 1)])
def test_loaded_vectors_are_averaged(tmp_path, name, average, cat_weight):
    method = Method(vectors=saved(tmp_path / name), average=average, compare="chapter")
    [hit] = match(DOG, CHAPTERS, method=method)[0].hits
    mean = cat_weight * np.array(VECTORS["cat"]) + VECTORS["tenant"]
    assert (hit.id, hit.score) == ("pets", pytest.approx(mean[0] / np.linalg.norm(mean), abs=1e-4))


def test_a_fasttext_file_gives_vectors_to_unseen_words(tmp_path):
    model = models.FastText([["tenancy", "rent"]], vector_size=50, min_count=1, bucket=5000, workers=1)
    models.fasttext.save_facebook_model(model, str(tmp_path / "model.bin"))
    chapters = [Document(id=word, lang="en", text=word) for word in ("rent", "tenancy")]
    method = Method(matcher="fasttext", vectors=tmp_path / "model.bin")
    assert match([Document(lang="en", text="subtenancy")], chapters, method=method)[0].hits[0].id == "tenancy"


@pytest.mark.parametrize("matcher", ["word2vec", "fasttext"])
def test_trained_vectors_join_words_that_the_corpus_uses_together(matcher):
    method = Method(matcher=matcher, corpus=topical_corpus())
    [found] = match(DOG, CHAPTERS, method=method, explain=True)
    assert found.hits[0].id == "pets"
    assert found.hits[0].words("chapter")[0].word == "cat"
    assert match(DOG, CHAPTERS, method=method, explain=True) == [found]


def test_a_pickle_is_refused_unopened(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (tmp_path / "model.bin").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match="neither word2vec's nor fastText's"):
        match(DOG, CHAPTERS, method=Method(vectors=tmp_path / "model.bin"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [("3 2\ndog 1 0\n", "cannot be read"), ("99999999999 300\n", "more than 10,000,000")],
)
def test_damaged_vectors_name_the_cause(tmp_path, content, message):
    (tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        match(DOG, CHAPTERS, method=Method(vectors=tmp_path / "vectors.txt"))


def test_a_thesaurus_gains_related_words_but_no_inflections():
    from crosslex.plugins.match import extend_thesaurus

    corpus = [*topical_corpus(), Document(lang="en", text="dogs " * 9)]
    pets, unknown = extend_thesaurus([["Dog (animal)", "cats"], ["zebra"]], corpus, 4)
    assert {proposal.word for proposal in pets.proposals} == {"rabbit", "hamster", "parrot", "leash"}
    assert unknown.proposals == ()


def test_labels_travel_beyond_the_nearest_neighbours():
    from crosslex.plugins.match.synonyms import propagate

    angles = np.linspace(0, 1.5, 200)
    [found] = propagate(np.c_[np.cos(angles), np.sin(angles)].astype(np.float32), [[0]], 200)
    reached = [at for at, _ in found]
    assert 0 not in reached
    assert reached[0] <= 10 < 25 < max(reached) < 100


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("groups.txt", "# pets\ndog; hound\n\nrent;fee\n"),
        ("groups.txt", "dog, hound\r\nrent, fee\r\n"),
        ("groups.jsonl", '{"terms": ["dog", "hound"]}\n{"terms": ["rent", "fee"]}\n'),
        ("groups.csv", "id,Terms\n1,dog;hound\n2,rent;fee\n"),
    ],
)
def test_the_command_reads_groups_as_people_write_them(tmp_path, name, content):
    from typer.testing import CliRunner

    from crosslex.cli.main import create_app

    (tmp_path / name).write_text(content)
    (tmp_path / "corpus.txt").write_text("The tenant pays rent for the dog and the cat.")
    arguments = [
        tmp_path / name,
        tmp_path / "corpus.txt",
        "--vectors",
        saved(tmp_path / "v.txt"),
        "--lang",
        "en",
    ]
    result = CliRunner().invoke(create_app(), ["extend-thesaurus", *map(str, arguments), "--format", "jsonl"])
    assert result.stdout.startswith('{"terms": ["dog", "hound"], "proposals": [{"word": "cat"')


def test_an_encoder_reads_past_its_limit(tmp_path):
    pytest.importorskip("sentence_transformers")
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "rent", "dog", "roof"]
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "max_position_embeddings": 8,
    }
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(tmp_path)
    BertTokenizer({word: at for at, word in enumerate(words)}, model_max_length=8).save_pretrained(tmp_path)
    chapters = [Document(id=end, lang="en", text="rent " * 20 + f"{end} " * 20) for end in ("roof", "dog")]
    first, second = match(
        [Document(lang="en", text="dog dog dog")], chapters, method=Method(encoder=str(tmp_path))
    )[0].hits
    assert first.id == "dog"
    assert first.score > second.score + 0.02
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="cannot be loaded"):
        match(DOG, CHAPTERS, method=Method(encoder=str(tmp_path / "empty")))
