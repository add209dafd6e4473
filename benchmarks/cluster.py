"""The cluster store beside a folder and beside the server's own `more_like_this`, and under the loss of a node.

python -m benchmarks.cluster [acquis4] [eurlex] [large] [failover]

It starts throwaway OpenSearch nodes on this machine.
"""

import argparse
import os
import random
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.collections import acquis4, eurlex
from benchmarks.data import DATA
from crosslex import Document, Index, read
from crosslex.stores.cluster.address import Address
from crosslex.stores.cluster.clients import connect
from crosslex.stores.cluster.connection import Connection, lines
from crosslex.text.passages import passage_spans
from indexes.local_cluster import Node, throwaway

QUERIES = 50  # of each length


def large() -> list[Document]:
    """Both editions of all of eurlex, and a city's laws: over 200,000 passages."""
    return list(read(DATA / "eurlex", DATA / "national" / "brazil.pt.jsonl.xz"))


COLLECTIONS = {"acquis4": acquis4, "eurlex": eurlex, "large": large}


def connection_to(server: str) -> Connection:
    address = Address.parse(f"{server}/benchmark")
    return Connection(address, connect(address), 600)


def queries_from(documents: Sequence[Document]) -> dict[str, list[Document]]:
    """Whole documents, sixty words from the middle of each, and four of those words."""
    chosen = random.Random(0).sample([one for one in documents if len(one.text) > 2000], QUERIES)
    middles = [one.text[len(one.text) // 2 :].split()[1:61] for one in chosen]
    keywords = [[word for word in words if len(word) > 5 and word.isalpha()][:4] for words in middles]
    return {
        name: [
            Document(lang=one.lang, text=" ".join(own)) for one, own in zip(chosen, texts, strict=True) if own
        ]
        for name, texts in {
            "document": [[one.title, one.text] for one in chosen],
            "clause": middles,
            "keywords": keywords,
        }.items()
    }


def load_for_more_like_this(connection: Connection, name: str, documents: Sequence[Document]) -> None:
    """With offsets, which are the server's fast way to a best passage."""
    fields = {
        "title": {"type": "keyword", "index": False, "doc_values": False, "store": True},
        "text": {"type": "text", "index_options": "offsets"},
    }
    settings = {"number_of_replicas": 0, "refresh_interval": "30s"}
    body = {"settings": settings, "mappings": {"properties": fields}, "aliases": {name: {}}}
    connection.request("PUT", f"{name}-0", body)
    connection.bulk(name, (lines({"index": {}}, {"title": one.title, "text": one.text}) for one in documents))
    connection.refresh(name)


def more_like_this(connection: Connection, name: str, passages: bool, query: Document) -> object:
    like = {
        "fields": ["text"],
        "like": query.text,
        **({} if len(query.text) > 2000 else {"min_term_freq": 1}),
    }
    body = {"query": {"more_like_this": like}, "stored_fields": ["title"], "track_total_hits": False}
    highlight = {"fields": {"text": {"fragment_size": 1000, "number_of_fragments": 1, "order": "score"}}}
    return connection.search(name, body | ({"highlight": highlight} if passages else {}))


def processor_seconds(node: Node) -> float:
    """Of this process and of the server's own threads, which leaves out its compiler. Linux only."""
    total = time.process_time()
    for thread in Path(f"/proc/{node.process()}/task").iterdir():
        with suppress(OSError):
            if (thread / "comm").read_text().startswith("opensearch"):
                total += int((thread / "schedstat").read_text().split()[0]) / 1e9
    return total


def measured(node: Node, step: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the clock, and of processor time less what reading that takes."""
    empty, before = processor_seconds(node), processor_seconds(node)
    start = time.perf_counter()
    step()
    return time.perf_counter() - start, processor_seconds(node) - before - (before - empty)


def agreement(folder: Index, cluster: Index, queries: Sequence[Document]) -> str:
    wanted = shared = same_passage = 0
    for ours, theirs in zip(cluster.search_many(queries), folder.search_many(queries), strict=True):
        passages = {hit.id: hit.passage for hit in theirs.hits}
        wanted += len(passages)
        shared += sum(hit.id in passages for hit in ours.hits)
        same_passage += sum(passages.get(hit.id) == hit.passage for hit in ours.hits)
    return f"top-ten overlap {shared / wanted:.1%}, same passage {same_passage / shared:.1%}"


def passages_in(documents: Sequence[Document]) -> int:
    return sum(count for one in documents if (count := len(passage_spans(one.text))) > 1)


def compare(node: Node, name: str, documents: Sequence[Document], folder: Index) -> None:
    connection, characters = connection_to(node.url), sum(len(one.text) for one in documents)
    print(
        f"{name}: {len(documents):,} documents, {passages_in(documents):,} passages, {characters:,} characters"
    )
    words = f"{name}-words"
    loads = {
        name: partial(folder.copy, f"{node.url}/{name}"),
        words: partial(load_for_more_like_this, connection, words, documents),
    }
    for index, load in loads.items():
        seconds, processor = measured(node, load)
        print(f"  load {index}: {seconds:.1f} s by the clock, {processor:.1f} s of processor", flush=True)

    cluster = Index(f"{node.url}/{name}")
    systems: dict[str, Callable[[Document], object]] = {
        "crosslex": lambda query: list(cluster.search_many([query])),
        "more_like_this": partial(more_like_this, connection, words, False),
        "more_like_this with passages": partial(more_like_this, connection, words, True),
    }
    for length, queries in queries_from(documents).items():
        print(f"  {length}: {agreement(folder, cluster, queries)}")  # which also warms the server up
        for query in queries:
            more_like_this(connection, words, True, query)
        # The systems take turns, so that they share whatever else the machine does.
        times = np.array(
            [[measured(node, partial(run, query)) for run in systems.values()] for query in queries]
        )
        for system, median, tail in zip(systems, *1000 * np.percentile(times, [50, 95], axis=0), strict=True):
            clock, processor = (f"{median[kind]:.0f} / {tail[kind]:.0f}" for kind in (0, 1))
            print(
                f"    {system}: median / 95th {clock} ms by the clock, {processor} of processor", flush=True
            )

    for index in loads:
        as_loaded = size_of(connection, index)
        connection.request("POST", f"{index}/_forcemerge", max_num_segments="1")
        print(f"  size of {index}: {as_loaded:,} bytes as loaded, {size_of(connection, index):,} once merged")


def size_of(connection: Connection, index: str) -> int:
    connection.request("POST", f"{index}/_flush")
    connection.refresh(index)
    time.sleep(11)  # the server caches a store's size for ten seconds
    return connection.request("GET", f"{index}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]


def failover() -> None:
    """Kills a node that holds a primary shard while batches are added, then looks for every one acknowledged."""
    os.environ["CROSSLEX_CLUSTER_SHARDS"] = "2"
    documents = acquis4()
    with throwaway(2) as (first, second):
        connection = connection_to(first.url)
        index = Index.build(documents[::10], f"{first.url}/failover")
        connection.request("GET", "_cluster/health", wait_for_status="green", wait_for_nodes="2")
        shards = connection.request("GET", "failover/_search_shards")
        held = [
            (
                copy["shard"],
                shards["nodes"][copy["node"]]["name"],
                "primary" if copy["primary"] else "replica",
            )
            for copies in shards["shards"]
            for copy in copies
        ]
        print(f"failover: {sorted(held)}")

        def kill_during_a_bulk_write() -> None:
            while not connection.request("GET", "_tasks", actions="*bulk*")["nodes"]:
                time.sleep(0.005)
            second.stop(signal.SIGKILL)

        acknowledged, killer = list(documents[::10]), threading.Thread(target=kill_during_a_bulk_write)
        for number in range(1, 10):
            if number == 4:
                killer.start()
            index.add(batch := documents[number::10], retrain=False)
            acknowledged += batch
        killer.join()
        nodes = connection.request("GET", "_cluster/health")["number_of_nodes"]
        stored = {(one.id, one.lang): one.text for one in index.export()}
        lost = sum(stored.get((one.id, one.lang)) != one.text for one in acknowledged)
        records = connection.request("POST", "failover/_count", {"query": {"exists": {"field": "entry"}}})[
            "count"
        ]
        due = len(acknowledged) + passages_in(acknowledged)
        print(
            f"  {nodes} node left: {len(acknowledged):,} acknowledged, {index.info().documents:,} stored, "
            f"{lost} lost; {records:,} of {due:,} entries"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=[*COLLECTIONS, "failover"])
    parts = parser.parse_args().parts
    if names := [name for name in parts if name != "failover"]:
        with throwaway(heap="1g") as (node,), tempfile.TemporaryDirectory() as scratch:
            for name in names:
                documents = COLLECTIONS[name]()
                compare(node, name, documents, Index.build(documents, Path(scratch) / name))
    if "failover" in parts:
        failover()


if __name__ == "__main__":
    main()
