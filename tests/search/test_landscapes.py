import numpy as np
import pytest

from core.search.landscapes import LANDSCAPES, Landscape, best_so_far, flight
from core.search.optimisers import OPTIMISERS


@pytest.mark.parametrize("name", LANDSCAPES)
def test_a_swarm_is_watched_closing_in_on_the_optimum(name):
    landscape = Landscape(name, (0.7, 0.4))
    frames = flight(OPTIMISERS["gwo"].step, landscape, 12, 25, 0)
    assert frames.shape == (26, 13, 2) and landscape(np.array([0.7, 0.4])) == 0
    assert np.diff(landscape(frames[:, -1])).max() <= 0
    assert frames[-1, -1] == pytest.approx([0.7, 0.4], abs=0.05)


def test_hawks_beat_random_search_by_far_only_when_the_optimum_is_at_zero():
    def final(step, optimum):
        curves = [best_so_far(step, Landscape("Bowl", optimum), 15, 10, 10, s) for s in range(10)]
        assert {len(curve) for curve in curves} == {110}
        return np.median(curves, axis=0)[-1]

    hawks = OPTIMISERS["hho"].step
    assert final(hawks, (0, 0)) < 0.01 * final(None, (0, 0))
    assert final(hawks, (0.8, 0.3)) > 0.5 * final(None, (0.8, 0.3))
