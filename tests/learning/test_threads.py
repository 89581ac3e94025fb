from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

import evostructure as es
from evostructure.learning.threads import one_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_holds_inside_and_reaches_no_objective():
    seen = set()

    def run(seed):
        def f(x):
            seen.update(threads())
            return x["a"] ** 2

        es.minimize(f, es.Space({"a": es.Integer(-99, 99)}), budget=20, rng=seed)

    with threadpool_limits(2):
        with one_thread():
            assert threads() <= {1}
        run(0)
        assert seen <= {2}
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(run, range(6)))
        assert threads() <= {2}
