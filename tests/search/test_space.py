import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import create_trial

from core.classification.presets import PRESETS
from core.classification.settings import Settings
from core.search.space import decode

PAPER = PRESETS["hho-paper"].space({})


def test_zeros_pick_the_papers_first_options_and_ones_its_last():
    first, last = (list(PAPER.at([unit] * 14).values()) for unit in (0, 1))
    assert first == [4, 0, 1, "Adam", "normalise", True, 0, 0, 0, 0, 0, True, True, 0.5]
    assert last == [48, 0.6, 100, "AMSGrad", "robust", False, 45, *[0.25] * 4, False, False, 2]


def test_halves_round_up_and_log_ranges_are_even_in_their_exponent():
    assert decode(CategoricalDistribution(["yes", "no"]), 0.5) == "no"
    assert decode(IntDistribution(4, 12, step=4), 0.25) == 8
    assert decode(FloatDistribution(1e-4, 1e-2, log=True), 0.5) == pytest.approx(1e-3)


def test_without_augmentation_its_eight_amounts_make_no_new_setting():
    low, high = (PAPER.effective(PAPER.at([1] * 6 + [unit] * 8)) for unit in (0, 1))
    assert low == high
    assert len(low) == 7


@pytest.mark.parametrize("preset", PRESETS)
@given(point=st.lists(st.floats(0, 1), min_size=15, max_size=15))
def test_every_point_decodes_to_settings_that_optuna_accepts(preset, point):
    space = PRESETS[preset].space({})
    params = space.at(point[: len(space.dimensions)])
    create_trial(params=params, distributions=dict(space.dimensions), value=0)
    settings = Settings(**space.effective(params))
    for name in params.keys() & space.effective(params).keys():
        value = params[name]
        assert getattr(settings, name) == (
            pytest.approx(value, 0.05) if type(value) is float else value
        )
