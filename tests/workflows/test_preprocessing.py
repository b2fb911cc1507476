import pytest

from core.errors import UserError
from core.imaging.pipeline import Pipeline, Step
from core.workflows.preprocessing import Experiment, find_pipeline, save_pipeline, source_of, stage


def test_only_the_stages_after_a_change_recompute(workspace, add_synthetic, monkeypatch):
    (image,), ran = workspace.images.of(add_synthetic(1, first_seed=77).id), []
    monkeypatch.setattr(Step, "__call__", lambda step, pixels: ran.append(step.operation) or pixels)
    for text in "clahe;median;wiener", "clahe;median:width=5;wiener":
        stage(source_of(workspace, image, 224, {}), Pipeline.parse(text).active)
    assert ran == ["clahe", "median", "wiener", "median", "wiener"]


def test_a_saved_pipeline_is_found_by_name_and_never_overwritten(workspace):
    save_pipeline(workspace, "mine", Pipeline.parse("clahe"))
    with pytest.raises(UserError, match="Another pipeline"):
        save_pipeline(workspace, "mine", Pipeline.parse("median"))
    assert find_pipeline(workspace, "mine") == find_pipeline(workspace, "clahe")


def test_it_tells_help_from_no_effect_and_spares_the_test_part(workspace, add_synthetic):
    dataset = add_synthetic(20, size=(320, 240))

    def result(text, **options):
        return Experiment(workspace, Pipeline.parse(text), **options).on(dataset, "hmb-mas")

    helped = result("224;shades-of-gray;hair-black-hat", damage={"Hair": 1})
    assert helped["n"] == 16 and 0 < helped["change_interval"][0] < helped["change"]
    idle = result("normalise", with_test=True)
    assert (idle["n"], idle["change"], idle["change_interval"]) == (20, 0, (0, 0))
    with pytest.raises(UserError, match="no image outside its test part with an imported"):
        Experiment(workspace, Pipeline()).on(add_synthetic(5, "bare", masks=False), "unet")
