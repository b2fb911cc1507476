from dataclasses import replace

import pytest

from core.errors import UserError
from core.imaging.writing import png_bytes
from core.workflows.models import find_model
from core.workflows.search import Request, carry_out, launch, winner
from tests.colour_classifier import tinted


def fill(workspace, labels):
    dataset = workspace.datasets.ensure("few")
    for seed, label in enumerate(labels):
        workspace.images.add(dataset.id, f"{seed}.png", png_bytes(tinted("red", seed)), label)
    return dataset


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([], "no labels"),
        ([None] * 12, "no labels"),
        (["a"] * 12, "only one class, a"),
        (["a"] * 12 + ["b"] * 2, "Too few images.* b has 1"),
    ],
)
def test_an_untrainable_dataset_is_refused_before_it_is_queued(workspace, labels, message):
    with pytest.raises(UserError, match=message):
        launch(workspace, fill(workspace, labels), Request())
    assert not workspace.runs.all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"optimizer": "bees"}, "hho, spasa, gwo, ffo, tpe, random"),
        ({"space": "wide"}, "quick, hho-paper"),
        ({"backbone": "alexnet"}, "mobilenetv2"),
        ({"trials": 0}, "1 to 1000 trials"),
    ],
)
def test_a_bad_request_names_what_is_valid(workspace, change, message):
    with pytest.raises(UserError, match=message):
        launch(workspace, fill(workspace, []), Request(**change))


def test_a_tie_goes_to_the_lower_loss_and_a_failure_never_wins():
    trials = [{"error": "NaN"}, *({"balanced_accuracy": 0.8, "loss": x} for x in (0.5, 0.3, 0.4))]
    assert winner(trials) is trials[2]
    assert winner(trials[:1]) is None


def test_a_search_survives_a_nan_trial_and_a_break(workspace, add_synthetic, monkeypatch):
    from core.classification.training import Trainer

    dataset = add_synthetic(30, masks=False)
    run = launch(workspace, dataset, Request(trials=4))
    test_ids = {image.id for image in workspace.images.of(dataset.id) if image.split == "test"}
    real_train, real_pixels, calls, read = Trainer.train, workspace.images.pixels, [], []

    def train(self, settings, seed, progress):
        calls.append((settings, seed))
        if len(calls) == 3:
            raise KeyboardInterrupt
        broken = {"learning_rate": 1e38} if len(calls) == 1 else {}
        return real_train(self, replace(settings, epochs=3, **broken), seed, progress)

    monkeypatch.setattr(Trainer, "train", train)
    monkeypatch.setattr(workspace.images, "pixels", lambda i: read.append(i.id) or real_pixels(i))
    with pytest.raises(KeyboardInterrupt):
        carry_out(workspace, run)
    failed, kept = workspace.runs.steps(run.id)
    assert "stopped being a number" in failed["error"]
    assert find_model(workspace, "classifier-1").card["validation"]["loss"] == kept["loss"]
    assert not test_ids & set(read)

    carry_out(workspace, workspace.runs.get(run.id))
    trials, result = workspace.runs.steps(run.id), workspace.runs.get(run.id).facts["result"]
    assert len(calls) == 5 and calls[3] == calls[2]
    assert trials[:2] == [failed, kept]
    assert (
        find_model(workspace, result["model"]).card["validation"]["loss"] == winner(trials)["loss"]
    )
    assert sorted(number for number in read if number in test_ids) == sorted(test_ids)
    assert result["test"]["n"] == 6

    add_synthetic(5, masks=False, first_seed=30)
    with pytest.raises(UserError, match="changed since this search began"):
        carry_out(workspace, workspace.runs.get(run.id))
