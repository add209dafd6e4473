import json
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from crosslex import Document, Index
from crosslex.web import limits

COD = "cuotas de pesca del bacalao"
ACT = "demo-fisheries-1"


@pytest.fixture
def printed(crosslex, index):
    def run(*arguments):
        done = crosslex(*arguments, "--index", index.store.location, "--format", "jsonl")
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_search_gives_the_record_that_the_command_prints(client, printed):
    (expected,) = printed("search", COD, "-k", 4, "--in", "en,fr", "--since", 2015, "--explain")
    options = {"text": COD, "k": 4, "languages": ["en", "fr"], "since": 2015, "explain": True}
    assert expected["hits"][0]["id"] == ACT
    assert client.post("/api/search", json=options).json() == expected
    assert client.get("/api/search", params=options).json() == expected


def test_file_and_batch_give_the_records_that_the_command_prints(client, printed, tmp_path):
    (file := tmp_path / "pêche.txt").write_bytes("Les quotas de pêche du cabillaud".encode("cp1252"))
    reply = client.post("/api/search/file?k=3", files={"file": (file.name, file.read_bytes())})
    assert [reply.json()] == printed("search", "--file", file, "-k", 3)

    queries = [{"id": "cod", "text": COD}, {"id": "nothing", "text": "the of and"}]
    (file := tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, queries)))
    answers = client.post("/api/search/batch", json={"queries": queries, "k": 3}).json()
    assert answers == printed("search", "--queries", file, "-k", 3)
    assert [(len(answer["hits"]), "error" in answer) for answer in answers] == [(3, False), (0, True)]


def test_lookups_give_the_records_that_the_commands_print(client, printed):
    assert client.get("/api/document", params={"id": ACT}).json() == printed("show", ACT)
    assert client.get("/api/topics").json() == printed("topics")
    assert client.post("/api/topics", json={"id": ACT}).json() == printed("topics", "--id", ACT)
    labels = client.post("/api/classify", json={"text": COD}).json()
    assert [labels] == printed("classify", COD)
    assert labels["labels"][0]["label"] == "fisheries"


def test_conditions_on_metadata(client):
    def count(value):
        return len(
            client.post("/api/search", json={"text": COD, "k": 2, "where": {"invented": value}}).json()[
                "hits"
            ]
        )

    assert (count(True), count(False), count([False, True])) == (2, 0, 2)


def test_openapi_describes_the_api_alone(client):
    description = client.get("/openapi.json").json()
    names = "search search/file search/batch document topics classify health"
    assert set(description["paths"]) == {f"/api/{name}" for name in names.split()}
    hit = client.post("/api/search", json={"text": COD}).json()["hits"][0]
    assert description["components"]["schemas"]["Hit"]["properties"].keys() == hit.keys()


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("search", {}, 400, "exactly one of 'text' and 'id'"),
        ("search", {"text": "  "}, 400, "is empty"),
        ("search", {"id": "absent"}, 404, "No document has the id"),
        ("search", {"text": COD, "lang": "xx"}, 400, "not supported"),
        ("search", {"text": COD, "since": "soon"}, 400, "soon"),
        ("search", {"text": COD, "k": limits.MOST_HITS + 1}, 422, "k: .* 1000"),
        ("search", {"text": COD, "offset": 10**30}, 400, "at most 10,000"),
        ("search", {"text": "a" * (limits.MOST_CHARACTERS + 1)}, 422, "text: .* 3000000"),
        ("search", {"text": "cod \ud800"}, 422, "text: "),
        ("search", dict.fromkeys(range(201)), 422, "body: .* 200 keys"),
        ("search", {"text": COD, "where": dict.fromkeys(range(201), 1)}, 422, "where: .* 200 keys"),
        ("search", {"file": "acts.txt"}, 422, "file: Extra inputs"),
        ("classify", {"file": "acts.txt"}, 422, "file: Extra inputs"),
        ("topics", {"file": "acts.txt"}, 422, "file: Extra inputs"),
        ("search/batch", {"queries": [COD], "file": "acts.txt"}, 422, "file: Extra inputs"),
        ("search/batch", {"queries": [COD] * (limits.MOST_QUERIES + 1)}, 422, "queries: .* 1000"),
        ("search/batch", {"queries": [COD] * 100, "k": 1000}, 400, "20,000 hits"),
        ("search/batch", {"queries": [{"id": "1"}]}, 422, "text: Field required"),
    ],
)
def test_bad_requests_name_their_cause(client, path, body, status, cause):
    reply = client.post(
        f"/api/{path}", content=json.dumps(body), headers={"Content-Type": "application/json"}
    )
    assert reply.status_code == status
    assert re.search(cause, reply.json()["error"]) and len(reply.text) < 300


@pytest.mark.parametrize("body", [b"{", b"[" * 100_000, b"\xff\xfe\xfd"], ids=["cut", "deep", "binary"])
def test_broken_json_is_refused(client, body):
    reply = client.post("/api/search", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code in (400, 422) and "body" in reply.json()["error"]


def test_searches_succeed_while_the_index_is_changed_and_retrained(serving, own_index):
    writer = Index.open(own_index.store.location)

    def write():
        writer.add(Document(id="new", lang="en", text="Lighthouse keepers shall maintain every lighthouse."))
        writer.remove("demo-fisheries-en-2")
        writer.retrain()

    with serving(own_index) as client, ThreadPoolExecutor(5) as pool:
        writing = pool.submit(write)

        def search(path):
            replies = [client.get(path)]
            while not writing.done():
                replies.append(client.get(path))
            return {reply.status_code for reply in replies}

        paths = f"/api/search?text={COD}", f"/?q={COD}", f"/document?id={ACT}"
        assert set().union(*pool.map(search, paths)) == {200}
        writing.result()
        assert client.get("/api/search?text=lighthouse").json()["hits"][0]["id"] == "new"
        assert client.get("/api/document?id=demo-fisheries-en-2").status_code == 404


def test_health_tells_when_the_index_is_gone(serving, own_index):
    with serving(own_index) as client:
        assert client.get("/api/health").json()["languages"] == {"en": 31, "es": 30, "fr": 30, "pt": 30}
        shutil.rmtree(own_index.store.location)
        assert client.get("/api/health").status_code == 503
        assert "The collection is unavailable" in client.get("/").text


def test_the_command_serves_on_loopback_until_interrupted(crosslex, index):
    arguments = "serve", "--index", index.store.location, "--port"
    with subprocess.Popen(
        [sys.executable, "-m", "crosslex", *arguments, "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stderr.readline())
            assert httpx.get(f"{address[0]}api/health", timeout=60, trust_env=False).json()["status"] == "ok"
            second = crosslex(*arguments, address[1])
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(30), server.stderr.read()) == (0, "")
    assert second.returncode == 1 and "Give another --port" in second.stderr
