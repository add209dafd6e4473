import threading
from contextlib import contextmanager

import httpx
import pytest

pytest.importorskip("fastapi", reason="the web extra is not installed")

import uvicorn

from crosslex import Document, Index, read
from crosslex.shipped import CORPORA
from crosslex.web import create_app
from crosslex.web.server import address_of, listen

MARKUP = "<img src=x onerror=window.hacked=1><script>window.hacked=1</script>\"'"


@pytest.fixture(scope="session")
def marked_up():
    """An act in which every field looks like markup."""
    return Document(
        id=f"../a b/{MARKUP}?#&",
        lang="en",
        title=f"Beekeeping {MARKUP}",
        text=f"Beekeepers shall register each hive of bees.\n{MARKUP} Honey shall bear its origin. {{{{ 7 * 7 }}}}",
        labels=(MARKUP,),
        url="javascript:window.hacked=1",
        source=MARKUP,
        metadata={MARKUP: MARKUP},
    )


@pytest.fixture(scope="session")
def index(tmp_path_factory, marked_up):
    """The demo corpus. Tests that write take `own_index`."""
    documents = [*read(*sorted((CORPORA / "demo").glob("*.jsonl"))), marked_up]
    return Index.build(documents, tmp_path_factory.mktemp("web") / "index")


@pytest.fixture
def own_index(index, tmp_path):
    return index.copy(tmp_path / "index")


@pytest.fixture(scope="session")
def serving():
    """with serving(index) as client: a real server on a free loopback port."""

    @contextmanager
    def serve(index, access=None):
        server = uvicorn.Server(uvicorn.Config(create_app(index, access), log_level="warning", http="h11"))
        with listen("127.0.0.1", 0) as listener:
            address = address_of(listener)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                    yield client
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="session")
def client(serving, index):
    with serving(index) as client:
        yield client
