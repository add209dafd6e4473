"""Searches over loopback from many clients while documents are being added, against the Python API.

    python -m benchmarks.serve [--searches 20000] [--clients 16]

The two take turns in ten rounds, on the same queries, so both meet the same growing index and the same writer.
Needs Linux, for the server's memory.
"""

import argparse
import json
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from heapq import nlargest
from http.client import HTTPConnection, HTTPException
from itertools import islice
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.data import DATA
from crosslex import Index, read
from crosslex.arrays import Array

LANGUAGES = "en", "es", "fr", "pt"
ROUNDS = 10
PYTHON_STRIDE = 5  # Python answers every fifth query, which is enough to time it
ADDED_AT_ONCE, ADDING_EVERY = 5, 3.0  # documents, seconds

Query = dict[str, Any]


def queries_from(index: Index, count: int) -> list[Query]:
    """Paragraphs of the indexed acts: half of them whole, and half cut to their four longest words."""
    lines = [(line, document.lang) for document in index.export() for line in document.text.split("\n")]
    drawn = random.Random(0).choices(sorted(line for line in lines if 200 < len(line[0]) < 800), k=count)
    return [
        {"text": text if number % 2 else " ".join(nlargest(4, text.split(), key=len)), "lang": lang}
        for number, (text, lang) in enumerate(drawn)
    ]


def keep_adding(folder: Path, stop: Event) -> None:
    index, documents = Index.open(folder), read(DATA / "national" / "france.fr.jsonl.xz")
    while not stop.wait(ADDING_EVERY):
        index.add(list(islice(documents, ADDED_AT_ONCE)))


@contextmanager
def serving(folder: Path) -> Iterator[tuple[psutil.Process, int]]:
    command = [sys.executable, "-m", "crosslex", "serve", "--index", str(folder), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield psutil.Process(server.pid), int(re.findall(r":(\d+)/ ", server.stderr.readline())[0])
        finally:
            server.terminate()


def client(port: int, queries: list[Query]) -> list[tuple[float, bool]]:
    """Each search's seconds, and whether it was answered with hits."""
    outcomes = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        for query in queries:
            started = time.perf_counter()
            try:
                connection.request(
                    "POST",
                    "/api/search",
                    json.dumps(query).encode(),
                    {"Content-Type": "application/json"},
                )
                has_hits = bool(json.load(connection.getresponse()).get("hits"))
            except (OSError, HTTPException, ValueError):
                connection.close()
                has_hits = False
            outcomes.append((time.perf_counter() - started, has_hits))
    return outcomes


def documents_served(port: int) -> int:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/api/health")
        return json.load(connection.getresponse())["documents"]


def measure(index: Index, server: psutil.Process, port: int, queries: list[Query], clients: int) -> None:
    outcomes, rounds = [], []
    print("round  documents  trained on  HTTP/s  Python/s  server MB: resident, and not of mapped files")
    for number in range(ROUNDS):
        own = queries[number * len(queries) // ROUNDS : (number + 1) * len(queries) // ROUNDS]
        started = clocks(server)
        with ThreadPoolExecutor(clients) as pool:
            for some in pool.map(client, [port] * clients, [own[at::clients] for at in range(clients)]):
                outcomes += some
        http = (clocks(server) - started) / len(own)

        started = clocks(psutil.Process())
        for query in own[::PYTHON_STRIDE]:
            index.search(**query)
        python = (clocks(psutil.Process()) - started) / len(own[::PYTHON_STRIDE])

        rounds.append((http, python))
        memory = server.memory_info()
        print(
            f"{number + 1:5}  {documents_served(port):9,}  {index.info().trained_on:10,}  {1 / http[0]:6.0f}"
            f"  {1 / python[0]:8.0f}  {memory.rss / 1e6:.0f}, {(memory.rss - memory.shared) / 1e6:.0f}",
            flush=True,
        )
    waits, answered = np.array(outcomes).T
    print(f"{len(outcomes):,} searches from {clients} clients, {(answered == 0).sum()} errors")
    print(f"latency: median {1000 * np.median(waits):.0f} ms, 99% {1000 * np.quantile(waits, 0.99):.0f} ms")
    for clock, http, python in zip(("wall clock", "processor"), *1 / np.mean(rounds, axis=0), strict=True):
        print(
            f"searches a second of {clock} time: HTTP {http:.0f}, Python {python:.0f}, ratio {http / python:.2f}"
        )


def clocks(process: psutil.Process) -> Array:
    """Seconds by the wall clock, and of this process on the processor."""
    return np.array([time.perf_counter(), sum(process.cpu_times()[:2])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--searches", type=int, default=20_000)
    parser.add_argument("--clients", type=int, default=16)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "index"
        index = Index.build(read(*(DATA / "acquis4" / f"{lang}.jsonl.xz" for lang in LANGUAGES)), folder)
        queries = queries_from(index, arguments.searches)
        context = multiprocessing.get_context("spawn")
        writer = context.Process(target=keep_adding, args=(folder, stop := context.Event()))
        with serving(folder) as (server, port):
            client(port, queries[:50])  # both sides load their lexicons before the clock runs
            for query in queries[:50]:
                index.search(**query)
            writer.start()
            try:
                measure(index, server, port, queries, arguments.clients)
            finally:
                stop.set()
                writer.join()
            print(f"documents: {index.info().documents:,} stored, {documents_served(port):,} served")
            sys.exit(writer.exitcode)


if __name__ == "__main__":
    main()
