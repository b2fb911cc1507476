import numpy as np
import pytest

from core.search.dragonflies import choose_bits, flip_chance


def test_the_chance_of_a_flip():
    assert flip_chance(np.array([0, -6.0])) == pytest.approx([0, 0.9864], abs=1e-4)


def test_they_find_a_twenty_bit_target():
    def misses(seed):
        rng = np.random.default_rng(seed)
        target = rng.random(20) < 0.5
        return (choose_bits(lambda bits: (bits != target).sum(), 20, rng, 50) != target).sum()

    assert np.median([misses(seed) for seed in range(20)]) <= 2
