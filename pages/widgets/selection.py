"""The chosen dataset and image, which follow the user from page to page and live in the URL."""

from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import UserError
from core.workspace.datasets import Dataset
from core.workspace.images import ImageRecord

from .context import open_workspace, visitor
from .text import empty_state

NEARBY = 250
"""The image list holds this many on each side of the chosen one, whatever the dataset's size."""


def _chosen(key: str) -> int | None:
    # Changing page clears the URL's parameters, so the session remembers them too.
    text = st.query_params.get(key, "")
    return int(text) if text.isdecimal() and len(text) < 18 else st.session_state.get(f"_{key}")


def _remember(key: str, chosen: int) -> None:
    st.session_state[f"_{key}"] = chosen
    if st.query_params.get(key) != str(chosen):
        st.query_params[key] = str(chosen)


def choose_dataset(dataset_id: int) -> None:
    _remember("dataset", dataset_id)


def choose_image(image: ImageRecord) -> None:
    _remember("dataset", image.dataset_id)
    _remember("image", image.id)


def open_page(page: str, image: ImageRecord) -> None:
    choose_image(image)
    where = {"dataset": str(image.dataset_id), "image": str(image.id)}
    st.switch_page(f"pages/{page}.py", query_params=where)


def chosen_dataset() -> Dataset | None:
    """The newest if none was chosen, and None in an empty workspace."""
    datasets = {dataset.id: dataset for dataset in open_workspace().datasets.all()}
    if (shown := st.session_state.get("_dataset")) and shown not in datasets:
        del st.session_state["_dataset"]
        st.toast("That dataset has been deleted.", icon=":material/delete:")
        st.rerun()  # or a click that was meant for it would act on another
    return datasets.get(_chosen("dataset") or 0) or next(reversed(datasets.values()), None)


def chosen_image(dataset: Dataset) -> ImageRecord | None:
    """The dataset's first if none of its images was chosen."""
    images = open_workspace().images
    try:
        if (image := images.get(_chosen("image") or 0)).dataset_id == dataset.id:
            return image
    except UserError:
        pass
    return next(iter(images.of(dataset.id, limit=1)), None)


def no_images(message: str) -> NoReturn:
    if visitor():
        empty_state(message, "examine", "Add one on the Examine page")
    empty_state(message, "library", "Add images in the Library")


def dataset_picker(place: DeltaGenerator | None = None) -> Dataset:
    """In an empty workspace, shows the way to the Library and ends the page."""
    dataset = chosen_dataset()
    if dataset is None:
        no_images("There are no images yet.")
    names = {other.id: other.title for other in open_workspace().datasets.all()}
    st.session_state.dataset_picker = dataset.id
    (place or st).selectbox(
        "Dataset",
        names,
        format_func=names.__getitem__,
        key="dataset_picker",
        on_change=lambda: choose_dataset(st.session_state.dataset_picker),
    )
    choose_dataset(dataset.id)
    return dataset


def image_picker(dataset: Dataset, place: DeltaGenerator | None = None) -> ImageRecord:
    images = open_workspace().images
    image = chosen_image(dataset)
    if image is None:
        no_images("This dataset has no images.")
    start = max(0, images.position(image) - NEARBY)
    nearby = images.file_names(dataset.id, start, 2 * NEARBY + 1)
    order = list(nearby)
    index = order.index(image.id)
    st.session_state.image_picker = image.id
    with (place or st).container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        st.selectbox(
            "Image",
            nearby,
            format_func=nearby.__getitem__,
            key="image_picker",
            on_change=lambda: _remember("image", st.session_state.image_picker),
        )
        for step, label, icon in (-1, "Previous image", "left"), (1, "Next image", "right"):
            exists = 0 <= index + step < len(order)
            st.button(
                label,
                key=f"icon_{step}",
                icon=f":material/chevron_{icon}:",
                help=label,
                disabled=not exists,
                on_click=_remember,
                args=("image", order[index + step] if exists else image.id),
            )
    choose_image(image)
    return image


def image_header(title: str) -> tuple[Dataset, ImageRecord]:
    """A page's title, with the dataset and image pickers on the same line."""
    heading, datasets, images = st.columns([5, 3, 4], vertical_alignment="bottom")
    heading.title(title)
    dataset = dataset_picker(datasets)
    return dataset, image_picker(dataset, images)


def url_picker(
    place: DeltaGenerator, label: str, titles: dict[str, str], remember: bool = False
) -> str:
    """A choice among keys that lives in the URL, under its label. By default, the first."""
    parameter = label.lower()
    key, asked = f"{parameter}_picker", st.query_params.get(parameter)
    if remember:
        asked = st.session_state[f"_{parameter}"] = asked or st.session_state.get(f"_{parameter}")
    if asked and asked not in titles:
        st.toast(f"That {parameter} is not there any more, so this is another.")
        st.session_state[f"_{parameter}"] = None
        st.query_params.pop(parameter, None)
    st.session_state[key] = asked if asked in titles else next(iter(titles))
    return place.selectbox(
        label,
        titles,
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: st.query_params.update({parameter: st.session_state[key]}),
    )
