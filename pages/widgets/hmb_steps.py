"""HMB-MAS's steps and refinements as the stepper words them, and their controls."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.segmentation.hmb_mas import Settings


@dataclass(frozen=True)
class Slider:
    setting: str
    label: str
    low: float
    high: float
    step: float = 1


@dataclass(frozen=True)
class Step:
    title: str
    sentence: str
    sliders: tuple[Slider, ...] = ()


PUBLISHED_STEPS = {
    "stretch": Step(
        "1 Stretch",
        "Spreads the colours so that the darkest value is 0 and the brightest 255.",
        (Slider("clip_percent", "Extremes to ignore (%)", 0.0, 10.0, 0.5),),
    ),
    "grey": Step("2 Grey", "Keeps only brightness: 0.299 red + 0.587 green + 0.114 blue."),
    "blur": Step(
        "3 Blur",
        "Averages each pixel with its neighbours, so that grain is not taken for lesion.",
        (Slider("blur", "Blur width (pixels)", 1, 31, 2),),
    ),
    "threshold": Step(
        "4 Threshold",
        "Marks each pixel that is darker than the weighted mean of the window around it.",
        (Slider("window", "Window (pixels)", 3, 255, 2), Slider("offset", "Darker by", -10, 30)),
    ),
    "open": Step(
        "5 Clean",
        "Shrinks the marked areas and grows them back, which erases specks and thin hairs.",
        (Slider("iterations", "Iterations", 0, 10),),
    ),
    "region": Step("6 Contour", "Keeps the outline that encloses the largest area, and fills it."),
    "rule": Step(
        "7 Area rule",
        "Skips the image if the region is too small to trust. The paper asks for 5%.",
        (Slider("least_percent", "Least area (% of the image)", 0.0, 25.0, 0.5),),
    ),
    "roi": Step(
        "8 Cut out", "The region of interest: the stretched image, black outside the mask."
    ),
}

REFINED_STEPS = {
    "hair_suppression": Step(
        "Hair suppression",
        "Paints over dark lines narrower than a set width with the skin beside them.",
        (Slider("hair_width", "Hair width (pixels)", 3, 15, 2),),
    ),
    "field_of_view": Step(
        "Field of view", "Finds the dermatoscope's dark rim and leaves it out of the later steps."
    ),
    "colour_distance": Step(
        "Colour distance",
        "In place of brightness, shows how unlike the skin at the edge each pixel's colour is.",
    ),
    "global_threshold": Step(
        "Global threshold",
        "Uses one level for the whole image, Otsu's, so that a large lesion is not left hollow.",
        (Slider("reach", "Reach toward the skin", 0.0, 0.9, 0.05),),
    ),
    "central_region": Step(
        "Central region",
        "Keeps the region nearest the centre, not the largest, and wraps it as an expert would.",
        (Slider("margin", "Margin (pixels)", 0, 10),),
    ),
    "no_area_rule": Step("No 5% rule", "Keeps a small lesion's mask, which the paper would skip."),
}

REPLACED = {
    "grey": "colour_distance",
    "threshold": "global_threshold",
    "region": "central_region",
    "rule": "no_area_rule",
}


def current_settings() -> Settings:
    return st.session_state.setdefault("hmb_settings", Settings())


def use_settings(settings: Settings) -> None:
    st.session_state.hmb_settings = settings


def _bound(setting: str) -> dict[str, Any]:
    """Widget arguments that tie it to one setting, which outlives the widget."""
    key = f"hmb_{setting}"
    st.session_state[key] = getattr(current_settings(), setting)

    def store() -> None:
        use_settings(replace(current_settings(), **{setting: st.session_state[key]}))

    return {"key": key, "on_change": store}


def step_for(picture: str, settings: Settings) -> Step:
    """A refinement that replaces a published step takes its number."""
    if picture in REFINED_STEPS:
        return REFINED_STEPS[picture]
    step = PUBLISHED_STEPS[picture]
    if picture in REPLACED and getattr(settings, REPLACED[picture]):
        refined = REFINED_STEPS[REPLACED[picture]]
        return replace(refined, title=f"{step.title[0]} {refined.title}")
    return step


def sliders(step: Step) -> None:
    for one in step.sliders:
        st.slider(one.label, one.low, one.high, step=one.step, **_bound(one.setting))


def switches(effects: dict[str, float]) -> None:
    for name, step in REFINED_STEPS.items():
        effect = f" :gray[{effects[name]:+.2f}]" if effects else ""
        st.toggle(step.title + effect, help=step.sentence, **_bound(name))
