import gzip
from http.client import HTTPConnection

import pytest

from crosslex import CrosslexError
from crosslex.web import Access, limits

TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def running_private(serving, index):
    with serving(index, Access.on("127.0.0.1", TOKEN, ["https://Law.example/"])) as client:
        yield client


@pytest.fixture
def private(running_private):
    running_private.cookies.clear()
    return running_private


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "law.example", ""])
def test_only_loopback_does_without_a_token(host):
    with pytest.raises(CrosslexError, match="needs a token"):
        Access.on(host)
    assert Access.on(host, TOKEN).token == TOKEN


def test_weak_settings_are_refused():
    with pytest.raises(CrosslexError, match="at least 16"):
        Access.on("localhost", "secret")
    with pytest.raises(CrosslexError, match="no host name"):
        Access.on("localhost", names=["law.example/search"])


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("LOCALHOST", 200),
        ("[::1]:8000", 200),
        ("other.example", 421),
        ("localhost.other.example", 421),
        ("127.0.0.1.other.example", 421),
        ("other.example@localhost", 421),
        ("192.0.2.1", 421),
    ],
)
def test_the_host_header_is_checked(client, host, status):
    assert {client.get(path, headers={"Host": host}).status_code for path in ("/", "/api/health")} == {status}


@pytest.mark.parametrize(
    ("host", "status"), [("law.example", 200), ("192.0.2.1:8000", 200), ("other.example", 421)]
)
def test_a_token_allows_addresses_but_only_the_given_names(private, host, status):
    reply = private.get("/api/health", headers={"Host": host, "Authorization": f"Bearer {TOKEN}"})
    assert reply.status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 303),
        ({"Origin": "http://localhost:8000"}, 303),
        ({"Origin": "https://law.example"}, 303),  # a proxy that does not pass its Host on
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_posts_from_other_origins_are_refused(private, headers, status):
    headers = {"Host": "localhost:8000", "Authorization": f"Bearer {TOKEN}", **headers}
    assert private.post("/", data={"q": "cod"}, headers=headers).status_code == status


def test_everything_but_styles_needs_the_token(private):
    for path in (
        "/",
        "/api/health",
        "/openapi.json",
        "/labels",
        "/map",
        "/document?id=demo-fisheries-1",
        "/refine",
    ):
        for headers in {}, {"Authorization": f"Bearer {TOKEN}x"}, {"Cookie": f"crosslex={TOKEN}"}:
            assert private.get(path, headers=headers).status_code == 401
    assert private.post("/refine/judge").status_code == 401
    assert private.get("/static/site.css").status_code == 200
    assert private.get("/static/%2e%2e/guard.py").status_code == 404


def test_signing_in_leads_to_the_wanted_page(private):
    assert 'name="wanted" value="/?q=cod"' in private.get("/?q=cod").text
    assert private.post("/sign-in", data={"token": "é" * 20}).status_code == 401
    reply = private.post("/sign-in", data={"token": TOKEN, "wanted": "/?q=cod"})
    assert reply.headers["location"] == "/?q=cod"
    assert "HttpOnly" in reply.headers["set-cookie"] and TOKEN not in reply.headers["set-cookie"]
    assert "cod fishing quotas" in private.get("/api/search?text=cod").text
    for wanted in "//other.example", "/\\other.example", "https://other.example", "/\t/other.example":
        assert private.post("/sign-in", data={"token": TOKEN, "wanted": wanted}).headers["location"] == "/"


def test_a_path_is_only_ever_text(client, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Beekeepers shall register each hive of bees.")
    for reply in (
        client.post("/", data={"file": str(secret)}, follow_redirects=True),
        client.post("/api/search/file", data={"file": str(secret)}),
        client.post(
            "/api/search/file", files={"file": (str(secret), b"cod fishing quotas")}, params={"k": 1}
        ),
        client.get("/document", params={"id": str(secret)}),
        client.post("/match", data={"contract": str(secret), "commentary": str(secret)}),
    ):
        assert reply.status_code < 500 and "Beekeep" not in reply.text


def test_a_large_body_is_refused_before_it_is_sent(client):
    connection = HTTPConnection(client.base_url.host, client.base_url.port, timeout=30)
    connection.request("POST", "/api/search", headers={"Content-Length": str(limits.MOST_BODY_BYTES + 1)})
    reply = connection.getresponse()
    assert reply.status == 413 and b"25 MB" in reply.read()
    connection.close()


@pytest.mark.parametrize("path", ["/api/search", "/"])
def test_a_body_in_chunks_is_counted(client, monkeypatch, path):
    monkeypatch.setattr("crosslex.web.guard.MOST_BODY_BYTES", 1000)
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.post(path, content=iter([b"q=" + b"a" * 600] * 2), headers=headers).status_code == 413


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("act.pdf", b"%PDF-1.7 cut", "damaged"),
        ("act.doc", b"old", "save it as DOCX"),
        ("act.txt", b"", "empty"),
        ("acts.jsonl", b'{"text": "cod"}\n{"text": "tax"}', "holds 2 documents"),
        (
            "acts.jsonl.gz",
            gzip.compress(b'{"text": "%s"}\n' % (b"cod " * 250_000) * 4),
            "3,000,000 characters",
        ),
    ],
    ids=range(5),
)
def test_a_bad_upload_names_its_cause(client, name, content, cause):
    for path in "/", "/api/search/file":
        reply = client.post(path, files={"file": (name, content)})
        assert reply.status_code == 400 and cause in reply.text


def test_replies_forbid_other_sites_content(client):
    for path in "/", "/absent", "/api/health":
        assert client.get(path).headers["content-security-policy"].startswith("default-src 'none'")
