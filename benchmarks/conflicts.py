"""The conflict finder's figures: `python -m benchmarks.conflicts [talk] [contracts] [speed]`."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import islice, product
from statistics import mean
from typing import Any

from sklearn.model_selection import StratifiedKFold

from benchmarks.data import DATA
from crosslex.documents import Document
from crosslex.plugins.conflicts import find_conflicts
from crosslex.plugins.conflicts.deontic import MODAL_PHRASE
from crosslex.plugins.conflicts.explain import diagnose
from crosslex.plugins.conflicts.lenet import lenet_logit, match_matrix
from crosslex.plugins.conflicts.norms import bag_of_words, pick_norms
from crosslex.plugins.conflicts.pairs import Pair, pairs_within
from crosslex.plugins.conflicts.ranking import score_pairs
from crosslex.plugins.conflicts.training.fit import fit_model, fit_norms, training_pairs
from crosslex.plugins.conflicts.training.labels import (
    KnownConflict,
    LabelledContract,
    label_contracts,
    likeness,
    read_conflicts,
    read_sentences,
)
from crosslex.plugins.conflicts.training.network import Example, train_lenet
from crosslex.plugins.conflicts.words import words
from crosslex.readers import read, read_rows

NORMS = DATA / "norms"
FOLDS = 5
PAGE = 3000  # characters
TYPES = {
    "deontic-modality": {"modality"},
    "deontic-structure": {"modality"},
    "deontic-object": {"object", "value"},
    "object-conditional": {"condition"},
}


def rows(name: str) -> list[dict[str, Any]]:
    return [row for _, row in read_rows(NORMS / name, ["id"])]


def talk() -> None:
    """The talk's two experiments on its own data, beside baselines that learn next to nothing."""
    sentences = read_sentences(NORMS / "aires_sentences.jsonl")
    right = 0
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(*zip(*sentences, strict=True)):
        svm = fit_norms([sentences[i] for i in train])
        right += sum((svm(bag_of_words(sentences[i][0])) > 0) == sentences[i][1] for i in test)
    print(f"Norms, accuracy over ten folds: SVM {right / len(sentences):.3f}", end="; ")
    print(f"modal phrase {mean(bool(MODAL_PHRASE.search(text)) == label for text, label in sentences):.3f}")

    folds: list[list[Example]] = [[] for _ in range(10)]
    for row in rows("aires_pairs_2017.jsonl"):
        folds[row["test_folds"][0]].append(Example(row["a"], row["b"], row["label"] == "conflict"))
    network, threshold = zip(*(talk_fold(folds[n:] + folds[:n]) for n in range(10)), strict=True)
    print(f"Pairs, accuracy over the authors' ten folds: CNN {mean(network):.3f}", end="; ")
    print(f"a threshold on text similarity {mean(threshold):.3f}")


def talk_fold(folds: list[list[Example]]) -> tuple[float, float]:
    """Test on the first fold, and stop early by the second."""
    test, validation, train = folds[0], folds[1], [example for fold in folds[2:] for example in fold]

    def accuracy(examples: list[Example], says_conflict: Callable[[Example], bool]) -> float:
        return mean(says_conflict(example) == example.conflict for example in examples)

    def network(weights: Any) -> Callable[[Example], bool]:
        return lambda example: lenet_logit(weights, match_matrix(example.a, example.b)) > 0

    best = max(reversed(list(islice(train_lenet(train), 12))), key=lambda w: accuracy(validation, network(w)))
    similarity = {e: SequenceMatcher(None, words(e.a), words(e.b)).ratio() for fold in folds for e in fold}
    cut = max((n / 20 for n in range(20)), key=lambda cut: accuracy(train, lambda e: similarity[e] > cut))
    return accuracy(test, network(best)), accuracy(test, lambda e: similarity[e] > cut)


def contracts() -> None:
    """Conflict recall, with each contract scored by a model that saw neither it nor its sentences."""
    documents = list(read(NORMS / "aires_contracts.jsonl.gz", lang="en", verbatim=True))
    labelled = label_contracts(documents, read_conflicts(NORMS / "aires_pairs_2019.jsonl"))
    types = {(row["a"], row["b"]): row["type"] for row in rows("aires_pairs_2019.jsonl")}
    sentences = rows("aires_sentences.jsonl")
    found: Counter[str] = Counter()
    typed = []
    for test in split_by_contract(labelled):
        unseen = [(row["text"], row["label"] == "norm") for row in sentences if not comes_from(row, test)]
        svm = fit_norms(unseen)
        model = fit_model(svm, [pair for c in labelled if c not in test for pair in training_pairs(c, svm)])
        for contract in test:
            gold = [
                known for known in contract.conflicts if min(len(known.a.split()), len(known.b.split())) >= 5
            ]
            pairs = pairs_within(list(pick_norms(contract.document, contract.clauses, svm)))
            weighed = [(model.evidence(pair.comparison.evidence()), pair) for pair in pairs]
            rankings = {
                "tf-idf cosine": top_ten([(pair.comparison.evidence()["cosine"], pair) for pair in pairs]),
                "evidence": top_ten(weighed),
                "evidence and CNN (shipped)": (shipped := top_ten(score_pairs(pairs, model, 10))),
                "any candidate pair": pairs,
            }
            found["known"] += min(10, len(gold))
            for name, ranking in rankings.items():
                found[name] += min(10, len(matches(gold, ranking)))
            typed += [diagnose(p.comparison)[0] in TYPES[types[k.a, k.b]] for k, p in matches(gold, shipped)]
    known = found.pop("known")
    print(f"Conflict recall, of {known} conflicts")
    for name, count in found.items():
        print(f"  {name:32} {count / known:.3f} ({count} found)")
    print(f"The type agrees with the data set's for {mean(typed):.3f} of the conflicts found")


def split_by_contract(labelled: Sequence[LabelledContract]) -> list[list[LabelledContract]]:
    """Contracts that are copies of one form stay in one fold."""
    families: list[tuple[set[str], list[LabelledContract]]] = []
    for contract in labelled:
        own = {contract.document.text[c.start : c.end] for c in contract.clauses if c.end - c.start > 80}
        for shared, members in families:
            if len(own & shared) > min(len(own), len(shared)) / 5:
                members.append(contract)
                break
        else:
            families.append((own, [contract]))
    return [[c for _, members in families[fold::FOLDS] for c in members] for fold in range(FOLDS)]


def comes_from(sentence: dict[str, Any], test: Sequence[LabelledContract]) -> bool:
    """By its contract's name or, since some have none, by its words."""
    name = (sentence["contract"] or "?").rpartition(".")[0] or "?"
    return any(name in c.document.metadata["name"] for c in test) or any(
        likeness(sentence["text"], c.document.text[clause.start : clause.end])
        for c in test
        for clause in c.clauses
        if 0.5 < (clause.end - clause.start) / len(sentence["text"]) < 2
    )


def top_ten(scored: Iterable[tuple[float, Pair]]) -> list[Pair]:
    return [pair for _, pair in nlargest(10, scored, key=lambda entry: entry[0])]


def matches(gold: Sequence[KnownConflict], pairs: Sequence[Pair]) -> list[tuple[KnownConflict, Pair]]:
    hits = (
        (n, pair)
        for (n, known), pair in product(enumerate(gold), pairs)
        if known.likeness(pair.a.text, pair.b.text)
    )
    return [(gold[n], pair) for n, pair in dict(hits).items()]


def speed() -> None:
    """CPU time from text to ranking. The long texts are real contracts, joined."""
    text = "\n\n".join(document.text for document in read(NORMS / "aires_contracts.jsonl.gz", lang="en"))
    whole = Document(text=text, lang="en")
    find_conflicts([replace(whole, text=text[-PAGE:])])
    seconds = {}
    for pages, repeats in (10, 20), (100, 2), (500, 1):
        start = time.process_time()
        for offset in range(0, repeats * pages * PAGE, pages * PAGE):
            find_conflicts([replace(whole, text=text[offset : offset + pages * PAGE])])
        seconds[pages] = (time.process_time() - start) / repeats
        print(f"{pages} pages: {seconds[pages]:.2f} s, {seconds[pages] / seconds[10]:.1f} times 10 pages")


if __name__ == "__main__":
    for part in talk, contracts, speed:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
