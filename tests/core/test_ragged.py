"""Each helper takes another route for large input, so both sizes are checked against plain NumPy or Python."""

import numpy as np
import pytest

from crosslex.ragged import Rows, bounds_of, numbered, row_sums, stable_order

sizes = pytest.mark.parametrize("size", [0, 1, 300, 50_000])


def some_rows(count):
    random = np.random.default_rng(count)
    bounds = bounds_of(random.integers(0, 4, count))
    ids = random.integers(-500, 500, bounds[-1], np.int32)
    return Rows(bounds, ids, random.integers(1, 256, bounds[-1], np.uint8))


def listed(rows):
    items = list(zip(rows.ids.tolist(), rows.values.tolist(), strict=True))
    return [items[start:end] for start, end in zip(rows.bounds[:-1], rows.bounds[1:], strict=True)]


@sizes
@pytest.mark.parametrize("spacing", [1, 1 << 31])  # the second leaves every value the same low bits
def test_numbering_agrees_with_numpy(size, spacing):
    values = np.random.default_rng(size).integers(-9000, 9000, size) * spacing
    for ours, numpys in zip(numbered(values), np.unique(values, return_inverse=True), strict=True):
        assert ours.tolist() == numpys.tolist()


@sizes
def test_equal_keys_keep_their_order(size):
    keys = np.random.default_rng(size).integers(-20, 20, size, np.int32)
    assert stable_order(keys).tolist() == np.argsort(keys, kind="stable").tolist()


@sizes
def test_taking_rows_keeps_each_whole(size):
    rows, wanted = some_rows(400), np.random.default_rng(size).integers(0, 400, size)
    plain = listed(rows)
    assert listed(rows.take(wanted)) == [plain[row] for row in wanted]


@sizes
def test_postings_hold_every_item_under_its_id(size):
    rows = some_rows(size)
    postings = rows.inverted()
    found = [
        (id, *item) for id, own in zip(postings.keys.tolist(), listed(postings), strict=True) for item in own
    ]
    assert found == sorted((id, row, value) for row, own in enumerate(listed(rows)) for id, value in own)


@sizes
def test_empty_rows_sum_to_zero(size):
    rows = some_rows(size)
    assert row_sums(rows.ids, rows.bounds).tolist() == [sum(id for id, _ in own) for own in listed(rows)]
