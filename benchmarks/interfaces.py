"""Times every feature through the command line, Python and HTTP, on a small input and on one ten times as large.

    python -m benchmarks.interfaces [FEATURE...]

The index holds the national laws of Brazil, France, Ireland and Spain, each labelled with its first word. Labels
and judgements are there only to be timed. A command's time includes starting Python; the other two are warm.
"""

import statistics
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import httpx

from benchmarks.data import DATA
from benchmarks.serve import serving
from benchmarks.speed import new_folder, process, saved, saved_rows, timed
from crosslex import Index, read
from crosslex.plugins import refine
from crosslex.plugins.conflicts import find_conflicts
from crosslex.plugins.match import match, split
from crosslex.plugins.segment import segment

LAWS = "brazil.pt", "france.fr", "ireland.en", "spain.es"
KEYWORDS = "impuesto sobre sucesiones"
CONTRACT_CHARACTERS, CHAPTERS, JUDGEMENTS = 300_000, 2000, 600  # of the large input
REPEATS, LONG = 5, 3  # work that takes this many seconds is not repeated


class Feature(NamedTuple):
    name: str
    command: Callable[[], object]
    python: Callable[[], object] | None = None
    http: Callable[[], httpx.Response] | None = None


def uploads(**paths):
    return {field: (path.name, path.read_bytes()) for field, path in paths.items()}


def command(*arguments):
    """An argument that is a function is called for each run."""
    return lambda: process("-m", "crosslex", *(own() if callable(own) else own for own in arguments))


def reading(index, web, laws):
    law = laws[len(laws) // 2]
    titles = [own.title or own.text[:100] for own in laws[:: len(laws) // 100][:100]]
    file, queries = saved("law.txt", law.text), saved_rows({"text": title} for title in titles)

    def row(name, arguments, python, path=None, **request):
        http = path and (lambda: web.request("GET" if "params" in request else "POST", path, **request))
        return Feature(name, command(*arguments, "--index", index.store.location), python, http)

    asking = {"text": KEYWORDS}
    return [
        row("search, keywords", ["search", KEYWORDS], lambda: index.search(KEYWORDS), "/api/search", json=asking),
        row("search, a file", ["search", "--file", file], lambda: index.search(file=file),
            "/api/search/file", files=uploads(file=file)),
        row("search, explained", ["search", KEYWORDS, "--explain"], lambda: index.search(KEYWORDS, explain=True),
            "/api/search", json=asking | {"explain": True}),
        row("search, 100 titles", ["search", "--queries", queries], lambda: list(index.search_many(titles)),
            "/api/search/batch", json={"queries": titles}),
        row("classify", ["classify", KEYWORDS], lambda: index.classify(KEYWORDS), "/api/classify", json=asking),
        row("topics", ["topics"], index.topics, "/api/topics", params={}),
        row("show", ["show", law.id], lambda: index.show(law.id), "/api/document", params={"id": law.id}),
        row("info", ["info"], index.info, "/api/health", params={}),
        row("export", ["export"], lambda: deque(index.export(), 0)),
    ]  # fmt: skip


def writing(index, source, law):
    place = "--index", index.store.location

    def amended():
        return replace(law, id="amended", text=f"{law.text}\n{new_folder()}", source="amendments")

    return [
        Feature("index", command("index", source, "--index", new_folder), lambda: Index.build(source, new_folder())),
        Feature("index, unchanged", command("index", source, *place), lambda: index.add(source)),
        Feature("index, one law", command("index", lambda: saved_rows([vars(amended())]), "--replace", *place),
                lambda: index.add(amended(), replace=True)),
        Feature("copy", command("copy", new_folder, *place), lambda: index.copy(new_folder())),
        Feature("retrain", command("retrain", *place), index.retrain),
        Feature("bench", command("bench", source, "--system", "anchored", "--queries", 100)),
    ]  # fmt: skip


def plug_ins(index, web, laws, step):
    contracts = read(DATA / "norms" / "contractnli.jsonl.gz", lang="en", limit=100)
    text = "\n\n".join(contract.text for contract in contracts)[: CONTRACT_CHARACTERS // step]
    chapters = split(law for law in laws if law.lang == "en")[: CHAPTERS // step]
    contract, commentary = saved("contract.txt", text), saved_rows(map(vars, chapters))
    proposed = refine.propose(index, JUDGEMENTS // step)
    pairs = saved_rows({"a": pair.a, "b": pair.b, "label": n % 6 < 3} for n, pair in enumerate(proposed))
    return [
        Feature("segment", command("segment", contract), lambda: segment(text)),
        Feature("conflicts", command("conflicts", contract), lambda: find_conflicts(read(contract, verbatim=True)),
                lambda: web.post("/conflicts", files=uploads(contract=contract))),
        Feature("match", command("match", contract, commentary, "--explain", "-k", 3),
                lambda: match(split(read(contract)), read(commentary), 3, explain=True),
                lambda: web.post("/match", files=uploads(contract=contract, commentary=commentary))),
        Feature("refine", command("refine", pairs, "--index", index.store.location),
                lambda: refine.train(index, refine.read_judgements(pairs)), lambda: web.post("/refine")),
    ]  # fmt: skip


def seconds(work):
    first = timed(work)
    return first if first > LONG else statistics.median(timed(work) for _ in range(REPEATS))


def measure(laws, step, names):
    source = saved_rows(map(vars, laws := laws[::step]))
    index = Index.build(source, folder := new_folder())
    print(
        f"{len(laws):,} laws, {source.stat().st_size / 1e6:.0f} MB: ms by command, Python and HTTP",
        flush=True,
    )
    checked = {"response": [httpx.Response.raise_for_status]}
    with (
        serving(folder) as (_, port),
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=600, event_hooks=checked, trust_env=False
        ) as web,
    ):
        features = (
            *reading(index, web, laws),
            *writing(index, source, laws[0]),
            *plug_ins(index, web, laws, step),
        )
        for name, *ways in features:
            if not names or name.split(",")[0] in names:
                cells = (f"{seconds(way) * 1000:,.1f}" if way else "" for way in ways)
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    national = read(*(DATA / "national" / f"{name}.jsonl.xz" for name in LAWS))
    labelled = [replace(law, labels=tuple((law.title or law.text).split()[:1])) for law in national]
    for stride in 10, 1:
        measure(labelled, stride, sys.argv[1:])
