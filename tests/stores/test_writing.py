"""Every store changes alike."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from stores.acts import ACTS, BURIED, COD, DEMO, act, contents, ids, in_order, long_act

from crosslex import CrosslexError, Index


def write(path, *documents):
    path.write_text("\n".join(json.dumps({"id": d.id, "lang": d.lang, "text": d.text}) for d in documents))
    return path


def outcomes(summary):
    return {name: count for name, count in vars(summary).items() if count and name != "skipped"}


def test_add_replace_conflict_and_prune(index, tmp_path):
    tram, bees = act("b", "Tram drivers shall ring the bell."), act("b", "Beekeepers shall label honey jars.")
    source = write(tmp_path / "one.jsonl", act("a"), tram)
    assert outcomes(index.add(source)) == {"added": 2}
    assert outcomes(index.add(source)) == {"unchanged": 2}
    assert ids(index.search("tram bell", lang="en"))[0] == "b"

    clash = index.add(other := write(tmp_path / "two.jsonl", bees, act("c", "Kites may not fly at night.")))
    assert outcomes(clash) == {"added": 1}
    assert "--replace" in clash.skipped[0].reason
    assert index.show("b")[0].text == tram.text

    assert outcomes(index.add(other, replace=True)) == {"replaced": 1, "unchanged": 1}
    assert ids(index.search("honey jars", lang="en"))[0] == "b"

    assert outcomes(index.add(write(other, bees), prune=True)) == {"unchanged": 1, "pruned": 1}
    assert set(ids(index.export())) == {*ids(ACTS), "a", "b"}


def test_replacing_and_removing_leave_no_passage_or_facet_behind(index):
    clause = "Article 90. Glassblowers shall cool each Quuxian vase slowly."
    index.add(replace(long_act("omnibus", clause), labels=("crafts",)))
    assert clause in index.search("Quuxian glassblowers", lang="en", label="crafts")[0].passage
    assert not any(BURIED in hit.passage for hit in index.search(BURIED, k=50))

    index.add(act("omnibus", "Repealed."))
    assert index.search(clause, label="crafts") == []
    assert "omnibus" not in ids(index.search(clause, k=3))

    assert index.remove("demo-fisheries-1", lang="en") == 1
    assert [(hit.lang, hit.editions) for hit in index.search(COD) if hit.id == "demo-fisheries-1"] == [
        ("es", ())
    ]
    with pytest.raises(CrosslexError, match="nothing was removed"):
        index.remove("omnibus", "unheard of")
    assert index.remove("demo-fisheries-1", "omnibus") == 2
    assert not {"demo-fisheries-1", "omnibus"} & {*ids(index.search(COD, k=50)), *ids(index.export())}
    assert outcomes(index.add(ACTS[0])) == {"added": 1}


def test_random_changes_match_a_dictionary(index):
    chance, expected = random.Random(1), {(d.id, d.lang): d for d in ACTS}
    odd = ['a "b"\\/*?#', "ünï 法 🙂", "x" * 600, "_doc"]
    for step in range(12):
        id, lang = chance.choice(odd), chance.choice(["en", "es"])
        if (id, lang) in expected and chance.random() < 0.5:
            index.remove(id, lang=lang)
            del expected[id, lang]
        else:
            text = f"🙂 {chance.choice(ACTS).text} {step}"
            metadata = {"big": 2**70, "nested": {"a.b": [None, 1.5]}, "long": "y" * 40_000}
            expected[id, lang] = act(id, text, lang=lang, title="T", date="2020-02", metadata=metadata)
            index.add(expected[id, lang], retrain=False)
    assert contents(index) == in_order(expected.values())
    assert index.info().documents == len(expected)


def test_a_write_that_fails_changes_nothing(index, new_place):
    def breaking():
        yield act("a")
        raise KeyboardInterrupt

    before = index.info()
    with pytest.raises(KeyboardInterrupt):
        index.add(breaking())
    with pytest.raises(KeyboardInterrupt):
        index.add(act("a"), model="lda", progress=lambda stage, *_: stage == "Indexing" and list(breaking()))
    assert (index.info(), contents(index)) == (before, in_order(ACTS))

    with pytest.raises(CrosslexError, match="label"):
        Index.build([act("a")], place := new_place(), model="labeled-lda")
    assert not Index(place).store.exists()


@pytest.mark.parametrize("model", ["anchored", "lda", "labeled-lda"])
def test_each_model_is_the_one_that_a_folder_trains(index, reference, model, tmp_path):
    twin, settings = reference.copy(tmp_path / "twin"), {"model": model, "sweeps": 20, "seed": 3}
    for each in index, twin:
        assert each.add(DEMO["fr"][:3], **settings).retrained
    assert index.info().model == model
    assert index.topics() == twin.topics()
    assert ids(index.search("cuotas de pesca del bacalao"))[0] == "demo-fisheries-1"
    for rerank in True, False:
        found, wanted = (each.search(ACTS[4], rerank=rerank, k=3) for each in (index, twin))
        assert [hit.score for hit in found] == pytest.approx([hit.score for hit in wanted], abs=2e-3)


def test_attachments_outlive_retraining_and_copying(index, new_place):
    content = random.Random(0).randbytes(100_000)
    index.attach("mine", lambda old: content if old is None else None)
    index.attach("mine", lambda old: old + b"!")
    index.attach("empty", lambda old: b"")
    index.retrain()
    copy = index.copy(new_place())
    assert (copy.attachment("mine"), copy.attachment("empty")) == (content + b"!", b"")
    copy.attach("mine", lambda old: None)
    assert (copy.attachment("mine"), copy.info().plugins) == (None, ("empty",))


def test_an_index_can_be_emptied_and_filled_again_and_retrains_as_it_grows(new_place):
    index = Index.build(ACTS[:2], new_place())
    assert not index.add(ACTS[2]).retrained
    assert index.add(ACTS[3]).retrained
    index.remove(ids(ACTS[:4]))
    index.retrain()
    with pytest.raises(CrosslexError, match="holds no documents"):
        index.search(COD)
    assert index.add(ACTS[0]).retrained
    assert ids(index.search(COD)) == [ACTS[0].id]


def test_writers_and_readers_at_once(index):
    place, done = index.store.location, threading.Event()
    batches = [
        [act(f"{writer}-{n}", f"Ferry number {writer}{n} sails.") for n in range(3)] for writer in range(3)
    ]

    def add(batch):
        for document in batch:
            Index(place).add(document, retrain=False)

    def keep_searching():
        firsts = set()
        while not done.wait(0.02):
            firsts.add(index.search(COD)[0].id)
        return firsts

    with ThreadPoolExecutor(5) as pool:
        reader = pool.submit(keep_searching)
        try:
            for writer in [
                pool.submit(Index(place).retrain, seed=1),
                *(pool.submit(add, b) for b in batches),
            ]:
                writer.result()
        finally:
            done.set()
    assert reader.result() == {"demo-fisheries-1"}
    added = [document for batch in batches for document in batch]
    assert contents(index) == in_order(ACTS + added)
    assert set(ids(index.search("ferry sails", lang="en", k=9))) == set(ids(added))
