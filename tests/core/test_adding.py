"""What `Index.add` takes in. What it does with both stores is tested in tests/stores."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from crosslex import Document, Index
from crosslex.documents import MAX_DOCUMENT_CHARACTERS
from crosslex.errors import InputError
from crosslex.searching.query import Query

COD = "Fishing quotas for cod in northern waters"


def write_act(path, id, text, lang="en"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"id": id, "lang": lang, "text": text}))


def test_pruning_keeps_an_act_whose_file_was_renamed_and_edited(tmp_path):
    write_act(old := tmp_path / "acts" / "draft.jsonl", "cod", COD)
    index = Index.build(old.parent, tmp_path / "index")
    old.unlink()
    write_act(old.with_name("final.jsonl"), "cod", f"{COD}, as amended")
    write_act(old.with_name("other.jsonl"), "waste", "Recycling of waste")
    summary = index.add(old.parent, prune=True)
    assert summary.pruned == 0 and "--replace" in summary.skipped[0].reason
    assert index.show("cod")[0].text == COD
    assert index.add(old.parent, prune=True, replace=True).replaced == 1


def test_ctrl_c_does_not_wait_for_the_topics_to_be_trained(tmp_path, demo_acts):
    swept = []

    def interrupt(stage, done, total):
        if stage.startswith("Training topics"):
            swept.append(done)
            if len(swept) == 20:
                os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        Index.build(demo_acts[:30], tmp_path / "index", sweeps=20_000, progress=interrupt)
    assert max(swept) < 10_000 and not (tmp_path / "index").exists()


def test_paths_and_languages_may_come_from_generators(tmp_path):
    write_act(tmp_path / "acts" / "en.jsonl", "cod", COD)
    write_act(tmp_path / "acts" / "es.jsonl", "cod", "Cuotas de pesca del bacalao", "es")
    index = Index.build(tmp_path.glob("acts/*"), tmp_path / "index", languages=iter(["es"]), prune=True)
    assert index.info().languages == {"es": 1}


@pytest.mark.parametrize("empty", [None, float("nan")])
def test_empty_cells_are_details_left_unstated(tmp_path, empty):
    details = dict.fromkeys(["id", "lang", "title", "labels", "date", "url", "source", "metadata"], empty)
    index = Index(tmp_path / "index")
    summary = index.add(Document(text=text, **details) for text in (COD, "The recycling of waste", empty))
    assert summary.added == 2 and [skipped.reason for skipped in summary.skipped] == ["Its text is empty."]
    assert {(act.lang, act.title, act.labels) for act in index.export()} == {("en", "", ())}


def test_numpy_numbers_serve_wherever_python_numbers_do(tmp_path):
    acts = [
        Document(id=n, lang="en", text=COD, labels=[n], metadata={"year": n}) for n in np.arange(2020, 2023)
    ]
    index, year = Index.build(acts, tmp_path / "index", topics=np.int64(2)), np.int64(2021)
    for only in {"label": year}, {"where": {"year": year}}, {"where": {"year": np.array([year, 1])}}:
        assert [hit.id for hit in index.search("cod", **only)] == ["2021"]
    assert index.remove(year) == 1


def test_a_misspelt_option_is_named_and_nothing_is_created(tmp_path):
    with pytest.raises(InputError, match=r"no setting 'topic'.* topics"):
        Index.build([Document(lang="en", text=COD)], tmp_path / "index", topic=5)
    assert not (tmp_path / "index").exists()


def test_a_passage_is_read_whole_wherever_it_lies_in_a_long_text(tmp_path):
    lines = [f"Clause {n}: le navire déclare ses captures de code{n}x à l'autorité 🐟." for n in range(900)]
    index = Index.build([Document(id="long", lang="fr", text=(text := "\n".join(lines)))], tmp_path / "index")
    assert index.show("long")[0].text == text
    for number in range(0, len(lines), 5):
        passage = index.search(f"code{number}x", lang="fr")[0].passage
        assert lines[number] in passage and passage in text


def test_too_many_levels_are_refused(tmp_path):
    with pytest.raises(InputError, match="at most 100 levels"):
        Index.build([Document(lang="en", text=COD)], tmp_path / "index", model="lda", levels=200)


def test_a_text_that_normalising_takes_past_the_limit_is_skipped(folder):
    swelling = Document(id="notes", lang="en", text="\U0001d160" * (MAX_DOCUMENT_CHARACTERS // 3 + 1))
    summary = Index.open(folder).add([swelling, Document(id="cod", lang="en", text=COD)])
    assert summary.added == 1 and "limit" in summary.skipped[0].reason


def test_a_list_of_codes_that_weigh_alike_keeps_300_terms(demo):
    with demo.store.view() as view:
        assert len(Query(view.model(), " ".join(f"code{n}x" for n in range(5000)), "en").terms) == 300


def test_a_thread_can_add_after_the_main_thread_has_ended(folder):
    program = f"""if True:
        import threading
        from crosslex import Document, Index

        def add():
            threading.main_thread().join()
            Index({str(folder)!r}).add([Document(id="late", lang="en", text={COD!r})])

        threading.Thread(target=add).start()"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert Index.open(folder).show("late")[0].text == COD


def test_an_index_with_cells_gives_the_same_hits_whatever_the_order_of_its_documents(tmp_path, demo_acts):
    words = " ".join(act.text for act in demo_acts if act.lang == "en").split()
    random = np.random.default_rng(0)
    texts = [" ".join(own) for own in random.choice(words, (9050, 12)).tolist()]
    acts = [Document(id=str(number), lang="en", text=text) for number, text in enumerate(texts[50:])]
    forwards, backwards = (Index.build(acts[::step], tmp_path / str(step), sweeps=1) for step in (1, -1))
    assert list(forwards.search_many(texts[:50], lang="en")) == list(
        backwards.search_many(texts[:50], lang="en")
    )
