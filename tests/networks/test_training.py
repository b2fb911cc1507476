import time

import numpy as np

from core.networks.training import made_ahead


def test_batches_do_not_depend_on_which_thread_finishes_first():
    def batches(slow):
        def make(chosen, rng):
            time.sleep(0.05 * (chosen[0] == slow))
            return chosen[0], rng.random()

        return list(made_ahead(make, np.arange(6)[:, None], np.random.default_rng(0)))

    numbers, draws = zip(*batches(slow=0), strict=True)
    assert numbers == tuple(range(6)) and len(set(draws)) == 6
    assert batches(slow=0) == batches(slow=3)
