import errno
import shlex
from dataclasses import replace

import pytest

from core.classification.training import Trainer
from core.classification.trials import winner
from core.errors import DISK_FULL, UserError
from core.imaging.writing import png_bytes
from core.runs.worker import work
from core.workflows import search
from core.workflows.models import find_model
from core.workflows.search_request import Request, launch
from tests.colour_classifier import add_tinted, tinted

SMALL = {"backbone": "mobilenetv3-small", "size": 32, "set": {"epochs": "2"}}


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
        launch(workspace, fill(workspace, labels), Request.of())
    assert not workspace.runs.all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"optimizer": "bees"}, "hho, spasa, gwo, ffo, tpe, random"),
        ({"space": "wide"}, "quick, thorough, hho-paper, spasa-paper"),
        ({"backbone": "alexnet"}, "mobilenetv2"),
        ({"trials": 0}, "1 to 1000 trials"),
        ({"size": 8}, "32 to 448"),
        ({"objective": "luck"}, "balanced_accuracy"),
        ({"pipeline": "sharpen"}, "No operation is named 'sharpen'"),
        ({"set": {"colour": "1"}}, "No setting is named 'colour'.*epochs"),
        ({"set": {"epochs": "2.5"}}, "whole number.*1..200"),
        ({"set": {"dropout": "0.5..0.1"}}, "LOW..HIGH"),
        ({"set": {"dropout": "nan"}}, "LOW..HIGH"),
        ({"set": {"batch_size": "4..10"}}, "steps of 4"),
        ({"set": {"scaler": "robust,odd"}}, "options are: normalise"),
        ({"set": {"zoom": "0.1"}}, "unless augment is yes"),
    ],
)
def test_a_bad_request_names_what_is_valid(change, message):
    with pytest.raises(UserError, match=message):
        Request.of(**change)


def test_the_published_spaces_have_the_papers_dimensions_in_the_papers_order():
    hawks, sparrows = (Request.of(name).ranges for name in ("hho-paper", "spasa-paper"))
    assert [*hawks.dimensions][:3] == ["batch_size", "dropout", "learn_ratio"]
    assert [*sparrows.dimensions][:3] == ["loss", "dropout", "batch_size"]
    assert (len(hawks.dimensions), len(sparrows.dimensions)) == (14, 15)
    last = sparrows.effective(sparrows.at([1] * 15))
    assert last == {
        **{"loss": "hinge", "dropout": 0.6, "batch_size": 48, "weight_optimiser": "AMSGrad"},
        **{"learn_ratio": 100, "scaler": "max-abs", "augment": False, "epochs": 5},
    }


def test_ranges_can_be_narrowed_and_fixed_and_the_command_repeats_them():
    changes = {"dropout": "0.1..0.2", "weight_optimiser": "sgd, Nesterov SGD", "augment": "no"}
    request = Request.of("hho-paper", set=changes, prune=False)
    high = request.ranges.effective(request.ranges.at([1] * len(request.ranges.dimensions)))
    assert (high["dropout"], high["weight_optimiser"]) == (0.2, "Nesterov SGD")
    assert "rotation" not in high
    words = shlex.split(request.command("my set; rm"))
    assert words[:3] == ["lesionlab", "search", "my set; rm"]
    assert {"weight_optimiser=sgd, Nesterov SGD", "--no-prune", "--seed"} <= {*words}


def test_a_tie_goes_to_the_lower_loss_and_a_failed_or_pruned_trial_never_wins():
    tied = [{"score": 0.8, "loss": loss, "pruned": False} for loss in (0.5, 0.3, 0.4)]
    others = [{"error": "NaN"}, {"score": 1, "loss": 0, "pruned": True}]
    assert winner(others + tied) is tied[1]
    assert winner(others) is None


def test_a_search_survives_nan_no_memory_and_a_full_disk(workspace, monkeypatch):
    dataset = add_tinted(workspace, 30)
    run = launch(
        workspace, dataset, Request.of(trials=5, lesion_crop=True, pipeline="median", **SMALL)
    )
    test_ids = {image.id for image in workspace.images.of(dataset.id) if image.split == "test"}
    real_start, real_pixels, calls, read = Trainer.start, workspace.images.pixels, [], []

    def start(self, settings, seed):
        calls.append((settings, seed))
        if len(calls) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        changes = {1: {"learning_rate": 1e38}, 2: {"batch_size": 2**50}}.get(len(calls), {})
        return real_start(self, replace(settings, **changes), seed)

    monkeypatch.setattr(Trainer, "start", start)
    monkeypatch.setattr(workspace.images, "pixels", lambda i: read.append(i.id) or real_pixels(i))
    work(workspace, run.id)
    assert (workspace.runs.get(1).state, workspace.runs.get(1).error) == ("failed", DISK_FULL)
    diverged, starved, kept = workspace.runs.steps(run.id)
    assert "stopped being a number" in diverged["error"] and "out of memory" in starved["error"]
    assert find_model(workspace, "classifier-1").card["validation"]["loss"] == kept["loss"]
    assert not test_ids & set(read)

    # It goes on with the images and labels that it began with.
    learnt = next(image for image in workspace.images.of(dataset.id) if image.split == "train")
    workspace.images.update(["label"], [("green", learnt.id)])
    workspace.images.add(dataset.id, "new.png", png_bytes(tinted("red", 99)), "red", "train")
    workspace.runs.resume(run.id)
    work(workspace, run.id)
    trials, result = workspace.runs.steps(run.id), workspace.runs.get(run.id).facts["result"]
    assert len(calls) == 6 and calls[4] == calls[3]
    assert trials[:3] == [diverged, starved, kept]
    card = find_model(workspace, result["model"]).card
    assert card["validation"]["loss"] == winner(trials)["loss"]
    assert card["preparation"] == {"pipeline": "median", "lesion_crop": True}
    assert sorted(number for number in read if number in test_ids) == sorted(test_ids)

    workspace.images.delete(learnt)
    with pytest.raises(UserError, match="have left"):
        search.carry_out(workspace, workspace.runs.get(run.id))


def test_memory_is_flat_over_a_hundred_trials(workspace):
    request = Request.of(trials=100, optimizer="random", **SMALL)
    search.carry_out(workspace, launch(workspace, add_tinted(workspace, 30), request))
    memory = [trial["memory"] for trial in workspace.runs.steps(1)]
    assert len(memory) == 100 and max(memory[80:]) - max(memory[:20]) < 40


def test_a_double_click_starts_one_search(workspace):
    dataset = add_tinted(workspace, 30)
    assert launch(workspace, dataset, Request.of()) == launch(workspace, dataset, Request.of())
