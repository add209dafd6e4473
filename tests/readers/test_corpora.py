"""Public corpora, from a server on the loopback address."""

import json
import random
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from readers.samples import TEXTS, outcome, tarred, tei

from crosslex.errors import CrosslexError
from crosslex.readers import read

ACTS = 40


def jrc_archive(lang, acts):
    members = {
        f"{lang}/{id[1:5]}/jrc{id}-{lang}.xml": tei(text, id, lang, text[0], labels)
        for id, text, labels in acts
    }
    return tarred({f"{lang}/terms.txt": b"?", f"{lang}/tei2.dtd": b"?"} | members)


def small_archive(lang, seed=0):
    noise = random.Random(seed)  # so that the archive takes many chunks
    acts = [(f"32001R{n:04}", [TEXTS[lang], noise.randbytes(10_000).hex()], ["12"]) for n in range(ACTS)]
    return jrc_archive(lang, acts)


ARCHIVES = {f"jrc-{lang}.tgz": small_archive(lang) for lang in ("en", "es")}


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path[1:]
        fault = server.faults.pop(0) if server.faults else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.requests.append((name, start))
        if name not in server.files or fault == "busy":
            self.send_error(503 if fault else 404)
            return
        start *= server.resumes and fault != "page"
        body = b"<html>Down for maintenance</html>" if fault == "page" else server.files[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "drop" else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.files, server.faults, server.requests, server.resumes = dict(ARCHIVES), [], [], True
        server.handle_error = lambda *_: None  # a trial hangs up
        monkeypatch.setenv("CROSSLEX_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("CROSSLEX_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def english(**options):
    documents, skipped = outcome("corpus:jrc-acquis", languages=["en"], **options)
    assert skipped == []
    return documents


def test_archives_are_downloaded_once_with_progress(host):
    stages = set()
    for _ in range(2):
        documents, skipped = outcome(
            "corpus:jrc-acquis", languages=["en", "ES"], progress=lambda stage, *_: stages.add(stage)
        )
        assert ([document.lang for document in documents], skipped) == (["en"] * ACTS + ["es"] * ACTS, [])
    assert documents[0].source == "corpus:jrc-acquis!en/2001/jrc32001R0000-en.xml"
    assert host.requests == [("jrc-en.tgz", 0), ("jrc-es.tgz", 0)]
    assert stages == {"Downloading jrc-en.tgz (MB)", "Downloading jrc-es.tgz (MB)", "Reading documents"}


@pytest.mark.parametrize("resumes", [True, False])
@pytest.mark.parametrize("limit", [None, 999])
def test_a_dropped_connection_and_a_busy_server_are_retried(host, tmp_path, resumes, limit):
    host.faults, host.resumes = ["busy", "drop"], resumes
    assert len(english(limit=limit)) == ACTS
    assert host.requests[-1][1] > 100_000
    assert (tmp_path / "cache/corpora/jrc-acquis/jrc-en.tgz").read_bytes() == ARCHIVES["jrc-en.tgz"]


def test_a_trial_downloads_little_and_the_full_run_resumes(host, tmp_path):
    trial = read("corpus:jrc-acquis", languages=["en", "es"], limit=4)
    assert [document.lang for document in trial] == ["en", "es", "en", "es"]
    stored = (tmp_path / "cache/corpora/jrc-acquis/jrc-en.tgz.part").stat().st_size
    assert 0 < stored < len(ARCHIVES["jrc-en.tgz"])
    assert len(english()) == ACTS
    assert host.requests[-1][1] > 0


def test_an_archive_that_changed_is_not_spliced(host):
    english(limit=1)
    host.files["jrc-en.tgz"] = small_archive("en", seed=1)
    with pytest.raises(CrosslexError, match="has changed"):
        english()
    assert len(english()) == ACTS


def test_a_missing_archive_fails_before_any_document():
    with pytest.raises(CrosslexError, match=r"jrc-fr\.tgz answered 404"):
        next(read("corpus:jrc-acquis", languages=["en", "fr"]))


@pytest.mark.parametrize("faults", [["page"], ["drop", "page"]])
def test_an_error_page_is_not_cached(host, faults):
    host.faults = list(faults)
    with pytest.raises(CrosslexError, match="web page"):
        english()
    assert len(english()) == ACTS


def test_a_damaged_archive_names_the_copy_to_delete(host, tmp_path):
    host.files["jrc-en.tgz"] = ARCHIVES["jrc-en.tgz"][:200_000]
    documents, skipped = outcome("corpus:jrc-acquis", languages=["en"])
    assert 0 < len(documents) < ACTS
    assert skipped[-1].source == "corpus:jrc-acquis"
    assert f"delete {tmp_path}/cache/corpora/jrc-acquis/jrc-en.tgz" in skipped[-1].reason


def test_without_a_network_it_says_at_once_what_to_fetch(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CROSSLEX_MIRROR", address := f"http://127.0.0.1:{deaf.getsockname()[1]}")
        started = time.monotonic()
        with pytest.raises(CrosslexError) as error:
            list(read("corpus:jrc-acquis", languages=["en", "es"]))
    assert time.monotonic() - started < 5
    assert (
        f"fetch {address}/jrc-en.tgz {address}/jrc-es.tgz and run: crosslex index jrc-en.tgz jrc-es.tgz"
        in str(error.value)
    )


def test_multieurlex(host):
    row = {
        "celex_id": "32012R0782",
        "text": TEXTS | {"de": None},
        "eurovoc_concepts": {"all_levels": ["693"]},
    }
    host.files["multi_eurlex.tar.gz"] = tarred(
        {"train.jsonl": json.dumps(row).encode(), "eurovoc.json": b"{}"}
    )
    documents, skipped = outcome("corpus:multieurlex", languages=["en", "pt"])
    assert ([(d.lang, d.labels) for d in documents], skipped) == ([("en", ("693",)), ("pt", ("693",))], [])


def test_real_acts_keep_their_titles_labels_and_words(host, shared_data):
    originals = []
    for lang in "en", "es", "fr", "pt":
        acts = list(read(shared_data / "acquis4" / f"{lang}.jsonl.xz", limit=60))
        host.files[f"jrc-{lang}.tgz"] = jrc_archive(
            lang, [(a.id, a.text.split("\n"), a.labels) for a in acts]
        )
        originals += acts
    documents, skipped = outcome("corpus:jrc-acquis", languages=["en", "es", "fr", "pt"])
    assert skipped == []
    for document, original in zip(documents, originals, strict=True):
        assert (document.id, document.lang, document.labels) == (original.id, original.lang, original.labels)
        assert document.text.split() == original.text.replace("\xad", "").split()
        assert document.text.startswith(document.title or "no title")
