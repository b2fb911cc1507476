"""One contract for every optimiser. The optimum is never at zero, where some drift unaided."""

from contextlib import suppress

import numpy as np
import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from core.search import falcon_finch, grey_wolves, harris_hawks, sparrows
from core.search.optimisers import OPTIMISERS
from core.search.sampler import population_for
from core.search.space import Space
from core.search.study import Result, importances, run_study
from core.search.swarm import Swarm

OPTIMUM = np.array([0.2, 0.7, 0.4, 0.9, 0.6])
BOX = Space({name: FloatDistribution(0, 1) for name in "abcde"})
every_optimiser = pytest.mark.parametrize("optimiser", OPTIMISERS)
every_swarm = pytest.mark.parametrize("module", [harris_hawks, sparrows, grey_wolves, falcon_finch])


def bowl(points):
    return ((np.asarray(points) - OPTIMUM) ** 2).sum(axis=-1)


def closeness(settings):
    return -float(bowl([settings[name] for name in "abcde"]))


def as_result(value):
    return value if isinstance(value, Result) else Result(value)


def study(optimiser, budget, seed=0, score=closeness, space=BOX, finished=(), width=1):
    trials = []

    def train(batch):
        assert 1 <= len(batch) <= width
        trials.extend((settings, score(settings)) for settings in batch)
        return [as_result(value) for _, value in trials[-len(batch) :]]

    done = [(settings, as_result(value)) for settings, value in finished]
    run_study(space, optimiser, budget, seed, train, done, width)
    return trials


def drive(moves, cost=bowl, after_each=lambda: None):
    asked = [next(moves)]
    with suppress(StopIteration):
        while True:
            asked.append(moves.send(cost(asked[-1])))
            after_each()
    return np.concatenate(asked)


def flown(module, size=10, iterations=10, seed=0, cost=bowl):
    swarm = Swarm(size, 5, np.random.default_rng(seed))
    return swarm, drive(swarm.fly(module.step, iterations), cost)


@every_optimiser
@pytest.mark.parametrize("budget", [1, 12, 30])
def test_the_budget_is_spent_on_distinct_settings_inside_the_space(optimiser, budget):
    points = [tuple(settings.values()) for settings, _ in study(optimiser, budget)]
    assert len(points) == len(set(points)) == budget
    assert np.min(points) >= 0 and np.max(points) <= 1


@every_optimiser
def test_the_seed_alone_decides_the_run(optimiser):
    assert study(optimiser, 12, seed=1) == study(optimiser, 12, seed=1) != study(optimiser, 12)


@every_optimiser
@pytest.mark.parametrize("width", [1, 3])
def test_a_resumed_study_proposes_what_an_unbroken_one_would(optimiser, width):
    def mixed(settings):
        return None if settings["a"] > 0.7 else Result(closeness(settings), settings["b"] < 0.3)

    unbroken = study(optimiser, 40, score=mixed, width=width)
    assert len(unbroken) == 40
    assert study(optimiser, 40, score=mixed, finished=unbroken[:17], width=width) == unbroken[17:]


@every_optimiser
def test_a_pruned_trial_draws_no_more_than_the_worst_finished_one(optimiser):
    def proposals(pruned_score):
        def score(settings):
            return Result(pruned_score, True) if settings["a"] > 0.6 else closeness(settings)

        return [settings for settings, _ in study(optimiser, 25, score=score)]

    assert proposals(100) == proposals(-100)


def test_a_space_with_everything_fixed_is_trained_once():
    assert study("hho", 5, score=lambda s: 1, space=Space({}, fixed={"a": 2})) == [({"a": 2}, 1)]


def test_the_setting_that_decides_the_score_is_the_most_important():
    shares = importances(BOX, study("random", 60, score=lambda settings: settings["c"]))
    assert max(shares, key=shares.get) == "c"
    assert importances(BOX, study("random", 9, score=lambda settings: 1)) == {}


@every_optimiser
@pytest.mark.parametrize("value", [None, 0.5])
def test_constant_or_failed_scores_do_not_stop_the_study(optimiser, value):
    trials = study(optimiser, 15, score=lambda settings: value)
    assert len(trials) == 15
    assert np.isfinite([list(settings.values()) for settings, _ in trials]).all()


@every_optimiser
def test_a_small_space_is_tried_in_full_and_then_the_study_ends(optimiser):
    dimensions = {"on": CategoricalDistribution([True, False]), "amount": IntDistribution(1, 4)}
    space = Space(dimensions, needs={"amount": "on"})
    trials = study(optimiser, 50, score=lambda settings: settings.get("amount", 0), space=space)
    assert sorted(score for _, score in trials) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("optimiser", [name for name in OPTIMISERS if name != "random"])
def test_scores_steer_a_twelve_trial_study_after_its_first_few(optimiser):
    towards, away = (
        [settings for settings, _ in study(optimiser, 12, score=lambda s, k=k: k * closeness(s))]
        for k in (1, -1)
    )
    assert towards[:3] == away[:3]
    assert towards[3:] != away[3:]


@pytest.mark.parametrize(("direction", "sign"), [("minimize", -1), ("maximize", 1)])
def test_a_swarm_serves_a_plain_optuna_study(direction, sign):
    plain = optuna.create_study(direction=direction, sampler=OPTIMISERS["gwo"].sampler(BOX, 150, 0))
    plain.optimize(lambda t: sign * closeness({n: t.suggest_float(n, 0, 1) for n in "abcde"}), 150)
    assert abs(plain.best_value) < 0.01


def test_the_population_is_the_papers_ten_and_shrinks_for_small_budgets():
    assert [population_for(budget) for budget in (2, 12, 30, 110, 1000)] == [3, 3, 5, 10, 10]


@pytest.mark.parametrize(
    ("module", "limit"),
    [(harris_hawks, 0.04), (sparrows, 0.015), (falcon_finch, 0.015), (grey_wolves, 0.001)],
)
def test_swarms_find_an_off_centre_optimum(module, limit):
    assert np.median([flown(module, 20, 50, seed)[0].best_cost for seed in range(20)]) < limit


@every_swarm
def test_the_best_is_the_best_ever_evaluated_and_nan_is_the_worst(module):
    def cost(points):
        return np.where(points[:, 0] > 0.5, np.nan, bowl(points))

    swarm, points = flown(module, cost=cost)
    assert points.min() >= 0 and points.max() <= 1
    assert swarm.best_cost == np.nanmin(cost(points)) == bowl(swarm.best)


@pytest.mark.parametrize(
    ("module", "fewest", "most"),
    [
        (harris_hawks, 111, 210),
        (sparrows, 120, 120),
        (grey_wolves, 110, 110),
        (falcon_finch, 110, 110),
    ],
)
def test_evaluation_counts_for_ten_members_and_ten_iterations(module, fewest, most):
    assert fewest <= len(flown(module)[1]) <= most


@pytest.mark.parametrize("module", [sparrows, falcon_finch])
def test_no_birds_cost_ever_rises(module):
    swarm, costs = Swarm(10, 5, np.random.default_rng(0)), []
    drive(swarm.fly(module.step, 20), after_each=lambda: costs.append(swarm.costs.copy()))
    assert np.diff(costs, axis=0).max() == 0 > np.diff(costs, axis=0).min()


def test_hawks_use_the_published_levy_scale_and_stop_exploring_half_way():
    rng = np.random.default_rng(0)
    early, late = ([abs(harris_hawks.prey(rng, t)[0]) for _ in range(500)] for t in (0.1, 0.51))
    assert max(late) < 1 < max(early)
    assert abs(harris_hawks.LEVY_SCALE - 0.696575) < 1e-6


def test_wolves_with_no_reach_left_land_on_the_mean_of_the_three_best():
    swarm, start = flown(grey_wolves, iterations=0)
    drive(grey_wolves.step(swarm, 10, 10))
    assert np.allclose(swarm.positions, start[bowl(start).argsort()[:3]].mean(axis=0))
