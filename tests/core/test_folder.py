"""What is particular to the embedded store. The contract that both stores keep is tested in tests/stores."""

import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crosslex import CrosslexError, Document, Index
from crosslex.stores import embedded, segment

QUERY = "cuotas de pesca del bacalao"
WRITER = """
import os, resource, signal, sys
from dataclasses import replace
from crosslex import Index
index = Index.open(sys.argv[1])
acts = [replace(act, id="new-" + act.id) for act in index.export()]
{}
"""


def write_in_another_process(folder, code):
    return subprocess.run([sys.executable, "-c", WRITER.format(code), folder], capture_output=True, text=True)


def snapshot(folder):
    index = Index.open(folder)
    return list(index.export()), index.search(QUERY)


@pytest.mark.parametrize("stage", ["Learning concepts", "Indexing"])
def test_a_killed_writer_leaves_the_index_as_it_was(folder, stage):
    before = snapshot(folder)
    kill = f"lambda stage, *_: stage == {stage!r} and os.kill(os.getpid(), signal.SIGKILL)"
    assert write_in_another_process(folder, f"index.add(acts, progress={kill})").returncode == -signal.SIGKILL
    assert snapshot(folder) == before
    assert Index.open(folder).remove("demo-waste-1") == 4
    assert len(list(folder.glob("model-*"))) == 1


@pytest.mark.parametrize("room", [40_000, 900_000], ids=["for the database", "for the model"])
def test_a_full_disk_leaves_the_index_as_it_was(folder, room):
    before, files = snapshot(folder), set(folder.glob("*.arrays"))
    code = (
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); index.add(acts, retrain={room > 1e5})"
    )
    assert (
        "StoreError: " in (error := write_in_another_process(folder, code).stderr) and "free space" in error
    )
    assert snapshot(folder) == before
    assert set(folder.glob("*.arrays")) == files


def test_a_second_writer_is_told_and_a_reader_goes_on(folder, monkeypatch):
    monkeypatch.setattr(embedded, "WRITER_WAITS", 0.1)
    before, seen = snapshot(folder), []

    def meanwhile(stage, done, total):
        if stage == "Indexing":
            with pytest.raises(CrosslexError, match="Another process is writing"):
                Index.open(folder).remove("demo-waste-1")
            seen.append(snapshot(folder))

    Index.open(folder).add([Document(id="new", lang="es", text=QUERY)], progress=meanwhile)
    assert seen == [before]
    assert Index.open(folder).search(QUERY)[0].id == "new"


def test_a_folder_that_is_no_index_is_left_alone(tmp_path, demo_acts):
    (tmp_path / "thesis.txt").write_text("years of work")
    for place in tmp_path, tmp_path / "thesis.txt":
        with pytest.raises(CrosslexError, match="something other than an index"):
            Index.build(demo_acts, place)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("thesis.txt", "years of work")]


def test_removing_erases_the_text_from_disk(folder):
    index, secret = Index.open(folder), "Zyxomatic Holdings owes the ministry"
    index.add([Document(id="secret", lang="en", title=secret, text=f"{secret} a large sum. " * 2000)])
    assert index.search("Zyxomatic")[0].id == "secret"
    index.remove("secret")
    assert not [path.name for path in folder.iterdir() if b"yxomatic" in path.read_bytes()]


@pytest.mark.parametrize("kind", ["model", "segment"])
@pytest.mark.parametrize("damage", ["deleted", "emptied", "cut"])
def test_damaged_arrays_are_named_and_retraining_mends_them(folder, kind, damage):
    before, path = snapshot(folder), next(folder.glob(f"{kind}-*"))
    content = path.read_bytes()
    path.unlink()
    if damage != "deleted":
        path.write_bytes(content[: len(content) // 2 * (damage == "cut")])
    with pytest.raises(CrosslexError, match=r"damaged.*crosslex retrain"):
        Index.open(folder).search(QUERY)
    Index.open(folder).retrain()
    assert snapshot(folder) == before


def test_a_damaged_or_newer_database_is_named(folder):
    with closing(sqlite3.connect(folder / "crosslex.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CrosslexError, match="newer format 99"):
        Index.open(folder)
    (folder / "crosslex.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(CrosslexError, match="is damaged"):
        Index.open(folder)


def test_an_open_index_follows_its_folder_being_replaced(folder, demo_acts):
    index = Index.open(folder)
    assert index.info().documents == 120
    shutil.rmtree(folder)
    Index.build(demo_acts[:3], folder)
    assert index.info().documents == 3


def test_a_reader_that_may_not_write_sees_what_the_owner_writes(folder, monkeypatch):
    with closing(sqlite3.connect(folder / "crosslex.sqlite")) as database:
        database.execute("PRAGMA wal_checkpoint")  # closing drops the log, as when nobody has the index open
    monkeypatch.setattr(embedded.os, "access", lambda *_: False)  # permissions would not bind root
    reader = Index.open(folder)
    assert reader.info().documents == 120
    assert write_in_another_process(folder, "index.remove('demo-waste-1')").returncode == 0
    assert reader.info().documents == 116


def test_many_small_writes_make_few_segments(folder):
    index = Index.open(folder)
    for number in range(32):
        index.add(
            [Document(id=f"note-{number}", lang="en", text=f"Note {number + 100} on the fishing of herring.")]
        )
    assert len(list(folder.glob("segment-*"))) <= 4 + 4
    assert len([hit for hit in index.search("herring", k=50) if hit.id.startswith("note-")]) == 32


@pytest.mark.parametrize("filters", [{}, {"label": "waste"}, {"since": "2017"}])
def test_cells_find_what_an_exact_scan_finds(demo_acts, tmp_path, monkeypatch, filters):
    monkeypatch.setattr(segment, "SCANNED_WHOLE", 500)
    random, english = np.random.default_rng(0), [act for act in demo_acts if act.lang == "en"]
    acts = [
        replace(act, id=f"{act.id}-{copy}", text=" ".join(random.choice(act.text.split(), 60)))
        for act in english
        for copy in range(120)
    ]
    index = Index.build(acts, tmp_path / "large", sample=50)
    index.remove([act.id for act in acts[::50]])
    overlaps = []
    for act in english[::3]:
        auto, exact = (
            {hit.id for hit in index.search(act, candidates=how, **filters)} for how in ("auto", "exact")
        )
        overlaps.append(len(auto & exact) / len(exact))
    assert np.mean(overlaps) >= 0.95


def test_an_index_of_format_1_opens_whole(tmp_path):
    """The archive stands for what users have stored. Never rebuild it: add another for a new format."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    index = Index.open(tmp_path / "index")
    assert [(act.id, act.lang, act.labels, act.date, act.metadata) for act in index.export()] == [
        ("cod", "en", ("fisheries",), "2020-01-31", {"court": "none"}),
        ("pay", "fr", (), "", {}),
        ("bank", "es", (), "", {}),
    ]
    assert index.search("pesca del bacalao", label="fisheries")[0].id == "cod"
    index.add([Document(id="bees", lang="en", text="Beekeepers shall label their honey.")])
    assert index.search("miel")[0].id == "bees"
