"""Leaves documents out of training, and measures how the pairs among them are ranked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from crosslex.arrays import Array
from crosslex.plugins.refine.records import Figures

FEWEST_FOLDS, MOST_FOLDS = 6, 16
ENOUGH_COUPLES = 2000
PAIRS_GIVEN_UP = 0.25  # by a fold's training
FEWEST_REFERENCES, FEWEST_COUPLES = 3, 50


@dataclass(frozen=True)
class Fold:
    """Numbers of pairs. No act of a `tested` pair is in a `trained` one."""

    trained: Array
    tested: list[Array]  # in groups, within which scores are compared


def groups_of(references: Array, similar: Array) -> list[Array]:
    """The numbers of each reference's pairs, if it has both labels."""
    order = np.argsort(references, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(references[order])) + 1)
    return [group for group in groups if 0 < similar[group].sum() < len(group)]


def _handfuls(similar: Array) -> list[Array]:
    """Groups that stand in for references: each pair of the rarer label with its share of the others."""
    rare, common = sorted((np.flatnonzero(similar), np.flatnonzero(~similar)), key=len)
    return [np.append(pair, common[place :: len(rare)]) for place, pair in enumerate(rare)]


def must_pool(pairs: Array, similar: Array) -> bool:
    """Whether too few references have both labels for their candidates to be compared."""
    groups = groups_of(pairs[:, 0], similar)
    return len(groups) < FEWEST_REFERENCES or _couples(groups, similar) < FEWEST_COUPLES


def _couples(groups: list[Array], similar: Array) -> int:
    return sum(int(similar[group].sum() * (~similar[group]).sum()) for group in groups)


def folds(pairs: Array, similar: Array) -> Iterator[Fold]:
    """Each fold leaves out the acts of some couples, and with them every pair that has one of those acts.

    Acts that were left out one by one would seldom make up a couple, which takes three.
    """
    random, pooled = np.random.default_rng(0), must_pool(pairs, similar)
    groups = [np.arange(len(pairs))] if pooled else groups_of(pairs[:, 0], similar)
    sides = [(group[similar[group]], group[~similar[group]]) for group in groups]
    waiting: list[int] = []
    couples = 0
    for number in range(MOST_FOLDS):
        if number >= FEWEST_FOLDS and couples >= ENOUGH_COUPLES:
            return
        left_out, given_up = np.zeros(pairs.max() + 1, bool), np.zeros(len(pairs), bool)
        for _ in range(len(pairs)):
            waiting = waiting or random.permutation(len(sides)).tolist()
            left_out[pairs[[random.choice(side) for side in sides[waiting.pop()]]]] = True
            given_up = left_out[pairs[:, 0]] | left_out[pairs[:, 1]]
            if given_up.mean() >= PAIRS_GIVEN_UP:
                break
        tested = np.flatnonzero(~np.isin(pairs, pairs[~given_up]).any(axis=1))
        if similar[~given_up].any():
            compared = _handfuls(similar[tested]) if pooled else groups_of(pairs[tested, 0], similar[tested])
            couples += _couples(compared, similar[tested])
            yield Fold(np.flatnonzero(~given_up), [tested[group] for group in compared])


@dataclass(frozen=True)
class Tally:
    """A row for each group of compared candidates."""

    right: Array  # couples in the right order; a tie counts half
    couples: Array
    gaps: Array

    @classmethod
    def of(cls, groups: Iterable[tuple[Array, Array]]) -> "Tally":
        """Each group is its pairs' labels and their scores."""
        rows = []
        for similar, scores in groups:
            highs, lows = scores[similar], np.sort(scores[~similar])
            right = (lows.searchsorted(highs, "left") + lows.searchsorted(highs, "right")).sum() / 2
            rows.append((right, len(highs) * len(lows), highs.min() - lows[-1]))
        return cls(*np.array(rows).T)

    @property
    def figures(self) -> Figures:
        return Figures(float(self.right.sum() / self.couples.sum()), float(self.gaps.mean()))


def margin(counts: Array, couples: Array, clusters: Array) -> float:
    """Two standard errors of counts / couples, where the rows of one cluster are not independent."""
    residuals = np.bincount(clusters, counts - couples * counts.sum() / couples.sum())
    return float(2 * np.linalg.norm(residuals) / couples.sum())
