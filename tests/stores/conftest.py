import os
import secrets
from itertools import count

import pytest
from stores.acts import ACTS
from stores.forwarding import Forwarder, ask

from crosslex import Index

STORES = "folder", "cluster", "elasticsearch-client"
RUN = f"crosslex-test-{secrets.token_hex(4)}"
NUMBERS = count()


def new_name():
    return f"{RUN}-{next(NUMBERS)}"


@pytest.fixture(scope="module", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROSSLEX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def server():
    """The real cluster. Only the indexes that this run made are deleted."""
    if not (url := os.environ.get("CROSSLEX_TEST_CLUSTER", "").rstrip("/")):
        pytest.skip(
            "no cluster: run 'make cluster-up' and set CROSSLEX_TEST_CLUSTER to the URL that it prints"
        )
    yield url
    made = list(ask(url, "GET", f"/{RUN}-*/_alias")[1])
    for start in range(0, len(made), 40):
        ask(url, "DELETE", f"/{','.join(made[start : start + 40])}")


@pytest.fixture(scope="module", params=STORES)
def new_place(request, tmp_path_factory):
    """Makes places for indexes in one kind of store."""
    if request.param == "folder":
        yield lambda: str(tmp_path_factory.mktemp("store") / "index")
    elif request.param == "cluster":
        server = request.getfixturevalue("server")
        yield lambda: f"{server}/{new_name()}"
    else:
        with Forwarder(request.getfixturevalue("server"), elasticsearch="8.19.0") as double:
            yield lambda: f"{double.url}/{new_name()}"


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """ACTS in a folder."""
    return Index.build(ACTS, tmp_path_factory.mktemp("reference") / "index")


@pytest.fixture(scope="module")
def shared(reference, new_place):
    """ACTS in the store under test, for tests that change nothing."""
    return reference.copy(new_place())


@pytest.fixture
def index(reference, new_place):
    return reference.copy(new_place())


@pytest.fixture
def name():
    return new_name()


@pytest.fixture
def between(server):
    """A forwarder to meddle with."""
    with Forwarder(server) as forwarder:
        if "distribution" not in ask(server, "GET", "/")[1]["version"]:
            forwarder.elasticsearch = "8.19.0"
        yield forwarder
