"""Addresses, secrets, certificates and versions. Most of this needs no cluster."""

import base64
import logging
import socket
import ssl
import sys

import pytest
import trustme
from stores.acts import ACTS, COD, act, ids
from stores.forwarding import Forwarder, ask

from crosslex import CrosslexError, Index

SECRET = "s3cr3t-Zm9v"
VARIABLES = [f"CROSSLEX_CLUSTER_{name}" for name in ("API_KEY", "USER", "PASSWORD", "CA_FILE")]
OPENSEARCH = {"version": {"distribution": "opensearch", "number": "3.5.0"}}
ELASTICSEARCH = {"version": {"number": "9.1.0"}}
NO_INDEX = 404, {"error": {"type": "index_not_found_exception"}}


@pytest.fixture
def setenv(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    return lambda name, value: monkeypatch.setenv(f"CROSSLEX_CLUSTER_{name}", str(value))


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def empty_cluster(greeting, tls=None, seen=None):
    def answer(request):
        if seen is not None:
            seen.append(request.headers.get("authorization"))
        return (200, greeting) if request.path == "/" else NO_INDEX

    double = Forwarder(None, greeting is ELASTICSEARCH, tls)
    double.meddle = answer
    return double


def one_line(done):
    assert (done.returncode, done.stdout) == (1, "")
    assert len(done.stderr.splitlines()) == 1
    assert SECRET not in done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("url", "fault"),
    [
        (f"http://me:{SECRET}@127.0.0.1:PORT/acts", "takes no password"),
        (f"http://127.0.0.1:PORT/acts?key={SECRET}", "takes no password"),
        ("http://127.0.0.1:PORT", "ends in the index's name"),
        ("ftp://127.0.0.1:PORT/acts", "malformed"),
        ("http://127.0.0.1:port/acts", "malformed"),
        *((f"http://127.0.0.1:PORT/{name}", "small letters") for name in ("Acts", "a*", "a,b", "_all", "..")),
        ("http://127.0.0.1:PORT/a.crosslex-next", "small letters"),
    ],
)
def test_bad_addresses(url, fault, closed_port):
    with pytest.raises(CrosslexError, match=fault) as raised:
        Index(url.replace("PORT", str(closed_port)))
    assert SECRET not in str(raised.value)


def test_a_refused_connection_a_401_and_an_old_version_each_get_one_line(crosslex, closed_port, setenv):
    setenv("API_KEY", SECRET)
    assert "Connection refused" in one_line(
        crosslex("info", "--index", f"http://127.0.0.1:{closed_port}/acts")
    )
    with empty_cluster({"version": {"number": "7.17.0"}}) as double:
        assert "Elasticsearch 7, which is not supported" in one_line(
            crosslex("info", "--index", f"{double.url}/a")
        )
        double.meddle = lambda request: (401, {"error": {"reason": f"bad key {SECRET}"}})
        assert "CROSSLEX_CLUSTER_API_KEY" in one_line(crosslex("info", "--index", f"{double.url}/a"))


@pytest.mark.parametrize("greeting", [OPENSEARCH, ELASTICSEARCH])
def test_the_clients_add_no_noise_to_a_denial(crosslex, greeting, setenv):
    setenv("API_KEY", SECRET)
    with empty_cluster(greeting) as double:
        denial = 403, {"error": {"type": "security_exception", "reason": SECRET}}
        double.meddle = lambda request: (200, greeting) if request.path == "/" else denial
        assert "denies this account" in one_line(crosslex("info", "--index", f"{double.url}/a"))


def test_another_kind_of_server_and_a_missing_client_are_named(monkeypatch, setenv):
    with empty_cluster(["hello"]) as double, pytest.raises(CrosslexError, match="does not answer as"):
        Index.open(f"{double.url}/acts")
    monkeypatch.setitem(sys.modules, "opensearchpy", None)
    with empty_cluster(OPENSEARCH) as double, pytest.raises(CrosslexError, match=r"\[opensearch\]"):
        Index.open(f"{double.url}/acts")


@pytest.mark.parametrize("greeting", [OPENSEARCH, ELASTICSEARCH])
def test_credentials_go_with_every_request_and_into_no_log(greeting, setenv, caplog):
    basic = base64.b64encode(f"me:{SECRET}é".encode()).decode()
    for logger in "", "opensearch", "elastic_transport":
        caplog.set_level(logging.DEBUG, logger)
    setenv("USER", "me")
    setenv("PASSWORD", f"{SECRET}é")
    for header in f"Basic {basic}", f"ApiKey {SECRET}":
        with empty_cluster(greeting, seen=(seen := [])) as double:
            assert not Index(f"{double.url}/acts").store.exists()
        assert seen == [header, header]
        setenv("API_KEY", SECRET)
    assert "_mapping" in caplog.text
    assert SECRET not in caplog.text
    assert basic not in caplog.text


def test_credentials_are_not_sent_in_the_clear(setenv, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it tried to connect"))
    setenv("API_KEY", SECRET)
    with pytest.raises(CrosslexError, match="use https"):
        Index.open("http://cluster.invalid:9200/acts")


@pytest.mark.parametrize("greeting", [OPENSEARCH, ELASTICSEARCH])
def test_certificates_are_verified(greeting, setenv, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def serving(host):
        authority.issue_cert(host).configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        return empty_cluster(greeting, context)

    with serving("127.0.0.1") as right, serving("elsewhere.invalid") as wrong:
        with pytest.raises(CrosslexError, match=r"not trusted.*CROSSLEX_CLUSTER_CA_FILE"):
            Index.open(f"{right.url}/acts")
        setenv("CA_FILE", tmp_path / "absent.pem")
        with pytest.raises(CrosslexError, match="no readable file"):
            Index.open(f"{right.url}/acts")
        setenv("CA_FILE", tmp_path / "ca.pem")
        assert not Index(f"{right.url}/acts").store.exists()
        with pytest.raises(CrosslexError, match=r"not trusted.*mismatch"):
            Index.open(f"{wrong.url}/acts")


def test_other_peoples_indexes_are_left_alone(server, name, reference):
    foreign = {"aliases": {f"{name}-alias": {}, f"{name}-new.crosslex-next": {}}}
    assert ask(server, "PUT", f"/{name}", foreign)[0] == 200
    ask(server, "PUT", f"/{name}/_doc/1?refresh=true", {"theirs": 1})
    before = ask(server, "GET", f"/{name}*")
    for place in (f"{server}/{name}{suffix}" for suffix in ("", "-alias", "-new")):
        for attempt in reference.copy, lambda place: Index.build([act("a")], place):
            with pytest.raises(CrosslexError, match="not made by crosslex"):
                attempt(place)
    assert ask(server, "GET", f"/{name}*") == before
    assert ask(server, "GET", f"/{name}/_count")[1]["count"] == 1


def test_a_newer_format_is_refused(server, name, reference):
    reference.copy(f"{server}/{name}")
    ask(server, "PUT", f"/{name}/_mapping", {"_meta": {"crosslex_format": 99}})
    with pytest.raises(CrosslexError, match="newer format 99"):
        Index.open(f"{server}/{name}")


def test_the_model_is_downloaded_once_and_again_if_its_copy_is_damaged(
    between, name, reference, tmp_path, monkeypatch
):
    reference.copy(place := f"{between.url}/{name}")
    monkeypatch.setenv("CROSSLEX_CACHE", str(tmp_path))
    downloads = []
    between.meddle = lambda request: downloads.append(1) if b'"model 0"' in request.body else None

    def downloads_after_a_search():
        assert ids(Index(place).search(COD))[0] == ACTS[0].id
        return len(downloads)

    assert [downloads_after_a_search(), downloads_after_a_search()] == [1, 1]
    (cached,) = (tmp_path / "models").iterdir()
    cached.unlink()
    cached.write_bytes(b"cut short")
    assert downloads_after_a_search() == 2
