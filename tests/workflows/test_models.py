import copy
from dataclasses import replace

import numpy as np
import pytest

from core.errors import UserError
from core.workflows.model_sharing import export_model, import_model, use_model
from core.workflows.models import in_use, load_classifier, model_tasks
from core.workspace import Workspace
from tests.colour_classifier import colour_classifier, tinted


def test_a_model_moves_between_workspaces_and_predicts_the_same(workspace, tmp_path):
    import_model(workspace, "mine", colour_classifier(3).to_bytes())
    workspace.models.rename("mine", "ours")
    export_model(workspace, "ours", tmp_path / "file")
    elsewhere = Workspace(tmp_path / "elsewhere")
    import_model(elsewhere, "theirs", (tmp_path / "file").read_bytes())
    use_model(elsewhere, "theirs")
    here, there = load_classifier(workspace, "ours"), load_classifier(elsewhere)
    assert np.array_equal(here([tinted("red")]).probabilities, there([tinted("red")]).probabilities)

    import_model(elsewhere, "twin", (tmp_path / "file").read_bytes())
    elsewhere.models.delete("theirs")
    assert in_use(elsewhere, "classifier") == "classifier"
    (twin,) = elsewhere.models.all()
    assert twin.path.exists()
    elsewhere.models.delete("twin")
    assert not twin.path.exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unet", "already"),
        ("a", "already"),
        (" ", "needs a name"),
        ("classifier-9", "kept for run 9"),
    ],
)
def test_a_name_that_would_clash_is_refused(workspace, name, message):
    for taken in "ab":
        import_model(workspace, taken, colour_classifier().to_bytes())
    with pytest.raises(UserError, match=message):
        workspace.models.rename("b", name)


def test_a_model_that_a_run_is_using_stays(workspace):
    run = workspace.runs.submit("search", "x", workspace.datasets.ensure("x").id, {})
    name = workspace.models.save(run.id, "classifier", colour_classifier().to_bytes())
    with pytest.raises(UserError, match="Run 1 is using classifier-1"):
        workspace.models.delete(name)
    workspace.runs.cancel(run.id)
    workspace.models.rename(name, "best")
    assert workspace.models.save(run.id, "classifier", colour_classifier(2).to_bytes()) == "best"


def altered(change):
    model = colour_classifier()
    graph = copy.deepcopy(model.graph)
    change(graph["config"]["layers"][1])
    return replace(model, graph=graph).to_bytes()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: b"\x80\x04pickle", "not a LesionLab model"),
        (lambda: colour_classifier().to_bytes()[:-9], "not a LesionLab model"),
        (lambda: replace(colour_classifier(), weights={}).to_bytes(), "damaged"),
        (lambda: replace(colour_classifier(), card={"task": "classifier"}).to_bytes(), "damaged"),
        (lambda: altered(lambda layer: layer.update(class_name="StringLookup")), "run code"),
        (lambda: altered(lambda layer: layer["config"].update(activation={})), "run code"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(workspace, data, message):
    with pytest.raises(UserError, match=message):
        import_model(workspace, "bad", data())
    assert [*model_tasks(workspace)] == ["classifier", "unet"]
