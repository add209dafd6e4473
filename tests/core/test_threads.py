from itertools import count, islice

import numpy  # noqa: F401  (loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from crosslex.threads import in_threads, map_in_threads


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_results_come_in_order_and_an_endless_source_is_read_only_a_little_ahead():
    numbers = count()
    assert list(islice(in_threads(lambda number: -number, numbers), 20)) == [(n, -n) for n in range(20)]
    assert next(numbers) < 25


def test_the_callers_blas_setting_returns_even_after_an_error():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        assert 1 in map_in_threads(blas_threads, [0])[0]
        with pytest.raises(ZeroDivisionError):
            map_in_threads(lambda number: 1 / number, [1, 0, 2])
        assert blas_threads() == before
