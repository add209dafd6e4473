"""Times crosslex beside its peers on national/canada, in one run.

    python -m benchmarks.speed [build] [encoder] [add] [query] [inference] [start] [growth]

Times are by the wall clock, so run it on an idle machine.
"""

import compileall
import json
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

import crosslex
from benchmarks.data import DATA
from crosslex import Index, read

SCRATCH = tempfile.TemporaryDirectory()
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BM25_BUILD = """
import json, sys, bm25s, Stemmer
for path in sys.argv[2:]:
    rows = [json.loads(line) for line in open(path, encoding="utf-8")]
    lang, texts = rows[0]["lang"], [row["title"] + " " + row["text"] for row in rows]
    peer = bm25s.BM25()
    tokens = bm25s.tokenize(texts, stopwords=lang, stemmer=Stemmer.Stemmer(lang), show_progress=False)
    peer.index(tokens, show_progress=False)
    peer.save(sys.argv[1] + lang, show_progress=False)
"""


# As pip does on installing. The peers' modules are compiled too.
compileall.compile_dir(Path(crosslex.__file__).parent, quiet=1)


def new_folder():
    return tempfile.mkdtemp(dir=SCRATCH.name)


def saved(name, text):
    (path := Path(new_folder()) / name).write_text(text, "utf-8")
    return path


def saved_rows(rows):
    return saved("rows.jsonl", "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def process(*arguments):
    return timed(
        subprocess.run, [sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )


def compare(work, ours, peer, theirs):
    print(f"{work}: {ours:.4g} s; {peer} {theirs:.4g} s; {theirs / ours:.2f}x as fast", flush=True)


@cache
def acts():
    return list(read(*(DATA / "national" / f"canada.{lang}.jsonl.xz" for lang in ("en", "fr"))))


@cache
def files(step):
    """Every `step`-th act as plain JSON Lines, a file a language."""
    return [saved_rows([vars(act) for act in acts() if act.lang == lang][::step]) for lang in ("en", "fr")]


@cache
def built(step):
    """The index's folder, and the time that `crosslex index` took."""
    folder = new_folder()
    return folder, process("-m", "crosslex", "index", *files(step), "--index", folder)


@cache
def bm25():
    """By language, a function that searches; and the time taken to index both."""
    import bm25s
    import Stemmer

    def indexed(lang):
        options = {"stopwords": lang, "stemmer": Stemmer.Stemmer(lang), "show_progress": False}
        peer, texts = bm25s.BM25(), [f"{act.title} {act.text}" for act in acts() if act.lang == lang]
        peer.index(bm25s.tokenize(texts, **options), show_progress=False)
        return lambda text: peer.retrieve(bm25s.tokenize(text, **options), k=10, show_progress=False)

    acts()
    start = time.perf_counter()
    return {lang: indexed(lang) for lang in ("en", "fr")}, time.perf_counter() - start


def build():
    for name, step in ("Full build", 1), ("Build of a tenth", 10):
        compare(name, built(step)[1], "bm25s", process("-c", BM25_BUILD, f"{new_folder()}/", *files(step)))


def encoder():
    """Timed on every twentieth document, after loading, and scaled up."""
    from crosslex.encoders import load_encoder

    model, texts = load_encoder(ENCODER), [f"{act.title} {act.text[:1500]}" for act in acts()[::20]]
    model.encode(texts[:8])
    compare("Full build", built(1)[1], "MiniLM", timed(model.encode, texts) * len(acts()) / len(texts))


def add():
    """Each in a new process, so that neither knows any token yet. Reading the files is not timed."""
    folder = Index.open(built(10)[0]).copy(new_folder()).store.location
    compare("Add all to a model of a tenth", afresh(adding_time, folder), "bm25s", afresh(bm25_time))


def afresh(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def adding_time(folder):
    return timed(Index.open(folder).add, [replace(act, id=f"new {act.id}") for act in acts()], retrain=False)


def bm25_time():
    return bm25()[1]


def query():
    index, sample = Index.open(built(1)[0]), acts()[3::16]
    for name, text_of in ("A document", lambda act: act.text), ("A title", lambda act: act.title):
        queries = [(text_of(act), act.lang) for act in sample]
        for _ in range(2):  # the first round warms both
            ours = [timed(index.search, text, lang=lang, languages=lang) for text, lang in queries]
            theirs = [timed(bm25()[0][lang], text) for text, lang in queries]
        for average in statistics.mean, statistics.median:
            compare(f"{name} as the query, {average.__name__}", average(ours), "bm25s", average(theirs))


def inference():
    """Both fold the same documents into 100 topics; tomotopy at its default of 100 sweeps."""
    import tomotopy

    from crosslex.text.terms import terms_of

    english = [act for act in acts() if act.lang == "en"]
    index = Index.build(english[::8], new_folder(), model="lda", topics=100, sweeps=30)
    with index.store.view() as view:
        topics = view.model().alignment.topics["en"]
    peer = tomotopy.LDAModel(k=100, alpha=0.1, eta=0.01, seed=0)
    for act in english[::8]:
        peer.add_doc(terms_of(act.text[:6000], "en").astype(str).tolist())
    peer.train(30, workers=1)
    texts = [terms_of(act.text, "en") for act in english[1::32]]
    theirs = [timed(peer.infer, peer.make_doc(terms.astype(str).tolist()), workers=1) for terms in texts]
    ours = [timed(topics.mixture, terms) for terms in texts]
    for average in statistics.mean, statistics.median:
        compare(f"Topic inference, {average.__name__}", average(ours), "tomotopy", average(theirs))


def start_ratio(folder):
    search = "-m", "crosslex", "search", "cuotas de pesca del bacalao", "--index", folder
    times = [(process(*search), process("-c", "import numpy, scipy.sparse")) for _ in range(9)]
    ours, bare = map(statistics.median, zip(*times, strict=True))
    return f"{ours:.3f} s; importing NumPy and SciPy {bare:.3f} s; {ours / bare:.2f}x the time"


def start():
    for name, step in ("a tenth", 10), ("all", 1):
        print(f"crosslex search on {name}: {start_ratio(built(step)[0])}", flush=True)


def write_times(index):
    """The mean time to add one document, and to remove one."""
    copies = [replace(act, id=f"one {act.id}") for act in acts()[5:3200:100]]
    adding = statistics.mean(timed(index.add, [act], retrain=False) for act in copies)
    return f"add one {adding:.3f} s, remove one {statistics.mean(timed(index.remove, act.id) for act in copies):.3f} s"


def growth():
    print(f"Ten times the documents: {built(1)[1] / built(10)[1]:.1f}x the time")
    for name, step in ("a tenth", 10), ("all", 1):
        print(f"With {name} indexed: {write_times(Index.open(built(step)[0]))}")
    for length in 150_000, 1_500_000:
        short, long = (long_document_times(built(10)[0], size) for size in (length, 10 * length))
        print(
            f"Ten times {length:,} characters: {long[0] / short[0]:.1f}x to add, {long[1] / short[1]:.1f}x as a query"
        )


def long_document_times(folder, length):
    """The median times to add a document and to search with it, once its tokens are known."""
    index, text = Index.open(folder).copy(new_folder()), "\n".join(act.text for act in acts()[:3000])[:length]
    copies = [replace(acts()[0], id=f"long {number}", text=text) for number in range(4)]
    times = [(timed(index.add, [act], retrain=False), timed(index.search, act)) for act in copies]
    return [statistics.median(own) for own in zip(*times[1:], strict=True)]


MEASURES = {measure.__name__: measure for measure in (build, encoder, add, query, inference, start, growth)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or MEASURES:
        MEASURES[chosen]()
