"""Clause matching: precision, the five lessons, thesaurus extension and speed.

python -m benchmarks.match [default] [matchers] [thesaurus] [speed] [--encoder NAME]
"""

import argparse
import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import permutations

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.data import DATA
from crosslex.documents import Document
from crosslex.plugins.match import Method, evaluate, match, split
from crosslex.plugins.match.evaluation import Evaluation
from crosslex.plugins.match.pool import completed
from crosslex.plugins.match.synonyms import Vocabulary, propagate, read_groups
from crosslex.plugins.match.word_vectors import content_words, train_vectors
from crosslex.readers import read, read_rows

FOLDER = DATA / "matching"
CORE = "en", "es", "fr", "pt"

# Model-labelled: for each lease, the number of a clause and the sections of the civil code that govern it.
LEASE_LINKS = (
    "5 543 569; 7 557 557a 557b; 8 551; 9 554 555a 555b 555d; 10 535 536c 538; 11 540 553; 13 562",
    "3 556 556a 556b 560; 6 543 288 286; 7 568 573c 542 543; 9 535 536c 538; 13 556b; 14 540 553; "
    "16 546 546a; 19 554 555a 555b 555c 555d; 20 551; 22 139 306",
    "3 573 575 542; 5 556 556a; 8 536 536a 536c; 9 554 555a 555b 555c 555d; 10 539 552; 11 540 553; "
    "18 573 573c 568 574; 19 543 569; 20 563 563a 564 580; 21 546",
    "2 556 560; 3 556b; 4 542 568; 5 551; 8 535 536c; 9 540 553; 11 573c 568 542 543; 15 546 545",
)


@dataclass(frozen=True)
class Task:
    clauses: Sequence[Document]
    chapters: Sequence[Document]
    links: Sequence[tuple[str, str]]


System = Callable[[Task], Evaluation]


@cache
def load(name: str, lang: str = "de") -> list[Document]:
    """Only the id, the title or heading, and the text are matched; other fields would give answers away."""
    path = next(FOLDER.glob(f"{name}.jsonl*"))
    return completed(list(read(path, languages=[lang] if "gdpr" in name else None, any_language=True)), ())


def links(name: str, kind: str | None = None) -> list[tuple[str, str]]:
    rows = read_rows(FOLDER / f"{name}_links.jsonl", ["query", "target"])
    return [(row["query"], row["target"]) for _, row in rows if row.get("kind") == kind]


def employment(kind: str) -> Task:
    chapters = [chapter for chapter in load("de_employment_pool") if chapter.metadata["kind"] == kind]
    return Task(load("de_employment_queries"), chapters, links("de_employment", kind))


def gdpr(source: str, target: str) -> Task:
    return Task(load("gdpr_queries", source), load("gdpr_pool", target), links("gdpr"))


def leases() -> Task:
    contracts = load("de_tenancy_contracts")
    pairs = [
        (f"{contract.id}#{number}", f"§ {section}")
        for contract, labels in zip(contracts, LEASE_LINKS, strict=True)
        for number, *sections in map(str.split, labels.split(";"))
        for section in sections
    ]
    return Task(split(contracts), load("de_bgb_sections"), pairs)


def ours(task: Task, **options: object) -> Evaluation:
    return evaluate(task.clauses, task.chapters, task.links, method=Method(**options))  # type: ignore[arg-type]


def tfidf_scores(task: Task) -> np.ndarray:
    """The baseline: scikit-learn's sublinear word tf-idf."""
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    pool = vectorizer.fit_transform(f"{chapter.title} {chapter.text}" for chapter in task.chapters)
    return (
        vectorizer.transform(f"{clause.title} {clause.text}" for clause in task.clauses) @ pool.T
    ).toarray()


def baseline(task: Task) -> Evaluation:
    ranks = []
    for clause, scores in zip(task.clauses, tfidf_scores(task), strict=True):
        right = {chapter for query, chapter in task.links if query == clause.id}
        own = [score for chapter, score in zip(task.chapters, scores, strict=True) if chapter.id in right]
        if own:
            ranks.append((clause.id, tuple(int((scores >= score).sum()) for score in own)))
    return Evaluation(tuple(ranks))


def pooled(system: System, tasks: Sequence[Task]) -> Evaluation:
    return Evaluation(tuple(ranks for task in tasks for ranks in system(task).ranks))


def half(result: Evaluation, parity: int) -> Evaluation:
    """Settings were chosen on the clauses whose id has an even SHA-1."""
    return Evaluation(
        tuple(row for row in result.ranks if hashlib.sha1(row[0].encode()).digest()[-1] % 2 == parity)
    )


def figures(result: Evaluation) -> str:
    return f"{result.mrr:.3f} / {result.frp:.1f} / {result.rp_score:.1f}"


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def sets() -> dict[str, list[Task]]:
    untitled = [replace(clause, title="", metadata={}) for clause in load("de_employment_queries")]
    return {
        "rules": [employment("rule")],
        "sources": [employment("source")],
        **{
            f"{kind}s, no headings": [replace(employment(kind), clauses=untitled)]
            for kind in ("rule", "source")
        },
        **{f"gdpr {lang}": [gdpr(lang, lang)] for lang in (*CORE, "de", "it", "pl")},
        "gdpr across": [gdpr(*pair) for pair in permutations(CORE, 2)],
        "gdpr to and from German": [gdpr(*pair) for lang in CORE for pair in ((lang, "de"), ("de", lang))],
        "leases": [leases()],
    }


def default(encoder: str) -> None:
    print_row("Set", "Word tf-idf", "Default", "MRR on the half for choosing", "MRR on the other half")
    for name, tasks in sets().items():
        before, after = pooled(baseline, tasks), pooled(ours, tasks)
        halves = (f"{half(before, parity).mrr:.3f} → {half(after, parity).mrr:.3f}" for parity in (0, 1))
        print_row(name, figures(before), figures(after), *halves)


def matchers(encoder: str) -> None:
    """Word vectors learn from both sides of a set; with more text, also from the civil code or other EU acts."""
    acts = list(read(DATA / "acquis4" / "en.jsonl.xz"))
    tasks = [employment("rule"), employment("source"), gdpr("en", "en")]
    texts = {"de": [*load("de_employment_queries"), *load("de_employment_pool")]}
    texts["en"] = [*load("gdpr_queries", "en"), *load("gdpr_pool", "en")]

    @cache
    def vectors(lang: str, subwords: bool, more: bool) -> object:
        extra = (load("de_bgb_sections") if lang == "de" else acts) if more else []
        return train_vectors(content_words([*texts[lang], *extra]), subwords)

    def trained(task: Task, subwords: bool = False, more: bool = False, **options: object) -> Evaluation:
        return ours(task, vectors=vectors(task.chapters[0].lang, subwords, more), **options)

    systems: dict[str, Callable[..., Evaluation]] = {
        "terms": ours,
        "terms, nouns": partial(ours, nouns=True),
        "tfidf": partial(ours, matcher="tfidf"),
        "tfidf, nouns": partial(ours, matcher="tfidf", nouns=True),
        "synsets": partial(ours, matcher="synsets"),
        "word2vec": trained,
        "word2vec, plain mean": partial(trained, average="plain"),
        "word2vec, nouns": partial(trained, nouns=True),
        "word2vec, more text": partial(trained, more=True),
        "fasttext": partial(trained, subwords=True),
        **({"encoder": partial(ours, encoder=encoder)} if encoder else {}),
    }
    across = [gdpr("en", "fr"), gdpr("fr", "en")]
    print_row("Matcher", "Compare", "rules", "sources", "gdpr en", "gdpr en-fr")
    for name, system in systems.items():
        for compare in ("chapter",) if "," in name else ("chapter", "sentence", "blend"):
            run = partial(system, compare=compare)
            crossing = figures(pooled(run, across)) if name in ("terms", "synsets", "encoder") else ""
            print_row(name, compare, *(figures(run(task)) for task in tasks), crossing)


def thesaurus(encoder: str) -> None:
    """From each group with three or more members in the corpus, hide one, and look for it in ten proposals."""
    names = "de_bgb_sections", "de_employment_pool", "de_employment_queries", "gdpr_queries", "gdpr_pool"
    corpus = [
        *(document for name in names for document in load(name)),
        *read(DATA / "acquis4" / "de.jsonl.xz"),
    ]
    vocabulary = Vocabulary(document for document in corpus if document.lang == "de")
    random = np.random.default_rng(0)
    groups = map(vocabulary.places, read_groups(FOLDER / "de_openthesaurus.jsonl.gz"))
    hidden, known = zip(
        *((group[0], group[1:]) for found in groups if len(group := random.permutation(found).tolist()) > 2),
        strict=True,
    )
    found = {
        "nearest to any member": list(nearest(vocabulary.vectors, known, np.max)),
        "nearest to the mean": list(nearest(vocabulary.vectors, known, np.mean)),
        "label propagation": [[at for at, _ in best] for best in propagate(vocabulary.vectors, known, 10)],
    }
    print(f"{len(vocabulary.words)} words, {len(known)} groups")
    print_row("Method", "In ten, half for choosing", "In ten, other half", "MRR, other half")
    for name, proposals in found.items():
        ranks = np.array(
            [own.index(at) + 1 if at in own else np.inf for at, own in zip(hidden, proposals, strict=True)]
        )
        print_row(
            name,
            *(f"{np.mean(ranks[start::2] <= 10):.3f}" for start in (0, 1)),
            f"{np.mean(1 / ranks[1::2]):.3f}",
        )


def nearest(vectors: np.ndarray, groups: Sequence[list[int]], combine: Callable) -> Iterator[list[int]]:
    for members in groups:
        scores = combine(vectors[members] @ vectors.T, axis=0)
        scores[members] = -1
        yield np.argsort(-scores)[:10].tolist()


def speed(encoder: str) -> None:
    lease, code = split(load("de_tenancy_contracts")[3:]), load("de_bgb_sections")
    clauses, judgments = load("de_employment_queries"), load("de_employment_pool")
    tenfold = [
        replace(section, id=f"{section.id}/{n}", title=f"{section.title} {n}")
        for n in range(10)
        for section in code
    ]
    match(lease[:1], code[:1])  # load the segmenter and the lexicon
    print_row("Clauses", "Chapters", "Default, CPU s", "Word tf-idf, CPU s")
    for task in (
        Task(lease, code, ()),
        Task(lease, tenfold, ()),
        Task(clauses, judgments, ()),
        Task(clauses, code, ()),
    ):
        times = seconds(partial(match, task.clauses, task.chapters)), seconds(partial(tfidf_scores, task))
        print_row(len(task.clauses), len(task.chapters), *times)
    print(
        f"The lease, with {5 * len(lease)} explanations: {seconds(partial(match, lease, code, explain=True))} s"
    )
    if encoder:
        tenancy = [section for section in code if section.metadata["tenancy"]]
        match(lease[:1], code[:1], method=Method(encoder=encoder))
        times = [
            seconds(partial(match, lease, tenancy, method=Method(encoder=name))) for name in ("", encoder)
        ]
        print(f"The lease against {len(tenancy)} sections: default {times[0]} s, encoder {times[1]} s")


def seconds(job: Callable[[], object]) -> str:
    start = time.process_time()
    job()
    return f"{time.process_time() - start:.2f}"


def main() -> None:
    parts = {part.__name__: part for part in (default, matchers, thesaurus, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--encoder", default="", help="a sentence-transformers model to compare with")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"\n## {name}\n")
        parts[name](arguments.encoder)


if __name__ == "__main__":
    main()
