import gzip
import lzma
import os
import subprocess
import sys

import pytest
from readers.samples import TEXTS, outcome, tarred, tei, zipped

from crosslex.errors import InputError
from crosslex.readers import lies_within, read, read_bytes, source_root

ENGLISH = TEXTS["en"].encode()
CORPUS = {
    "en/2001/jrc32001R0001-en.xml": tei([TEXTS["en"]]),
    "en/2001/jrc32001R0001-en.xml.bak": b"x",
    "en/2001/jrc32001R0002-en.xml": tei([TEXTS["en"]], "32001R0002"),
    "en/header.xml": b"<teiHeader/>",
    "en/jrcHeader-en.html": ENGLISH,
    "en/README.txt": ENGLISH,
    "en/tei2.dtd": b"x",
    "en/.DS_Store": b"x",
    "es/2001/jrc32001R0001-es.xml": tei([TEXTS["es"]], lang="es"),
    "it/2001/jrc32001R0001-it.xml": b"<cut",
    "L_2001001EN.01000101.doc.xml": b"<DOC><FMX/></DOC>",
    "__MACOSX/en/a.xml": b"x",
}


@pytest.fixture(params=["folder", "a.zip", "a.tgz", "a.TAR.GZ", "a.tar.xz", "nested.zip"])
def corpus(request, save, tmp_path):
    if request.param == "folder":
        for name, data in CORPUS.items():
            save(f"folder/{name}", data)
        return tmp_path / "folder"
    packed = {
        "a.zip": zipped(CORPUS),
        "a.tar.xz": lzma.compress(tarred(CORPUS, compress=False), preset=0),
        "nested.zip": zipped({"in.tgz": tarred({"in.zip": zipped(CORPUS)})}),
    }
    return save(request.param, packed.get(request.param, tarred(CORPUS)))


def test_companions_and_unselected_languages_are_no_failures(corpus):
    documents, skipped = outcome(corpus, languages=["en", "es"])
    assert [(d.id, d.lang) for d in documents] == [
        ("32001R0001", "en"),
        ("32001R0002", "en"),
        ("32001R0001", "es"),
    ]
    assert skipped == []
    assert all(document.source.startswith(source_root(corpus)) for document in documents)
    assert documents[0].source.endswith("en/2001/jrc32001R0001-en.xml")
    assert [item.source[-6:] for item in outcome(corpus)[1]] == ["it.xml"]


def test_a_trial_draws_on_every_language(save, tmp_path):
    for lang in "en", "es":
        for number in range(5):
            save(f"{lang}/{number}.txt", TEXTS[lang])
    assert [document.lang for document in read(tmp_path, limit=3)] == ["en", "es", "en"]
    assert len(list(read(tmp_path, limit=99))) == 10


def test_ids_tell_folders_apart_and_ignore_the_working_directory(save, tmp_path, monkeypatch):
    first, second = save("a/act.txt", ENGLISH), save("b/act.txt", ENGLISH)
    ids = [document.id for path in (first, second) for document in read(path)]
    monkeypatch.chdir(first.parent)
    assert ids[0] != ids[1]
    assert [document.id for document in read("..")] == ids
    assert next(read_bytes(ENGLISH, "act.txt")).id != next(read_bytes(ENGLISH * 2, "act.txt")).id


@pytest.mark.parametrize(
    ("name", "is_the_act"),
    [("CELEX_32016R0679_EN_TXT.txt", True), ("32016r0679.en.txt", True), ("32016R0679-comments.txt", False)],
)
def test_a_celex_number_in_a_file_name(name, is_the_act):
    assert (next(read_bytes(ENGLISH, name)).id == "32016R0679") == is_the_act


def test_a_missing_source_fails_before_anything_is_read(save):
    for missing in "nowhere.txt", "", "corpus:nothing":
        with pytest.raises(InputError, match=r"does not exist|corpus:jrc-acquis"):
            read(save("a.txt", ENGLISH), missing)


def test_lies_within(save, tmp_path):
    rows, archive = save("acts/a.jsonl", ""), save("acts/a.zip", "")
    assert lies_within(str(rows), source_root(rows))
    assert lies_within(str(rows), source_root(rows.parent))
    assert lies_within(f"{archive}!b.txt", str(archive))
    assert not lies_within(f"{rows}.gz", source_root(rows))
    assert not lies_within(str(tmp_path / "acts2" / "a.txt"), source_root(rows.parent))


@pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and any bytes in names")
def test_odd_entries_of_a_folder(save, tmp_path):
    save(os.fsdecode(b"espa\xf1a.txt"), ENGLISH)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.txt").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe.txt")
    [document], skipped = outcome(tmp_path)
    assert document.source.endswith(r"espa\xf1a.txt")
    assert [item.source for item in skipped] == [str(tmp_path / "broken.txt"), str(tmp_path / "pipe.txt")]


@pytest.mark.parametrize("length", [1024, 1100, 1600])
def test_an_archive_that_is_cut_short_is_reported(save, length):
    path = save("a.tar", tarred({"a.txt": ENGLISH, "b.txt": ENGLISH}, compress=False)[:length])
    documents, skipped = outcome(path)
    assert (len(documents), skipped[-1].source) == (1, str(path))
    assert "cut short" in skipped[-1].reason


def test_archives_past_the_limits_are_refused(save):
    flood = b" " * 100_000_000
    documents, [skipped] = outcome(save("a.zip", zipped({"a.txt": flood, "b.txt": ENGLISH})))
    assert (len(documents), skipped.source[-11:]) == (1, "a.zip!a.txt")
    assert "200 times its size" in skipped.reason
    assert "200 times its size" in outcome(save("a.jsonl.gz", gzip.compress(flood) * 100))[1][0].reason
    nested = ENGLISH
    for name in "a.txt", "a.zip", "a.zip", "a.zip":
        nested = zipped({name: nested})
    assert "nested past the limit" in outcome(save("b.zip", nested))[1][0].reason


def test_nothing_is_unpacked_to_disk(save, tmp_path, monkeypatch):
    path = save("in/a.tgz", tarred({"../out.txt": ENGLISH, f"{tmp_path}/absolute.txt": ENGLISH}))
    monkeypatch.chdir(path.parent)
    assert len(list(read(path))) == 2
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def test_format_libraries_load_late():
    loaded = "{'lxml', 'pypdfium2', 'yaml', 'chardet', 'numpy'} & sys.modules.keys()"
    code = f"import sys, crosslex.readers, crosslex.cli.sources; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
