"""LesionLab's navigation and access gate. Start it with `lesionlab` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from core.paths import ASSETS
from pages.widgets import context, editor_routes
from pages.widgets.bursts import in_bursts
from pages.widgets.gate import Gate
from pages.widgets.lifetime import lifespan
from pages.widgets.text import plain

PAGES = {
    "examine": "center_focus_strong",
    "library": "photo_library",
    "preprocess": "tune",
    "segment": "gesture",
    "correct": "brush",
    "train": "model_training",
    "runs": "monitoring",
    "evaluate": "fact_check",
    "swarm": "scatter_plot",
    "present": "co_present",
}
NOT_FOR_VISITORS = "library", "train", "present"


def navigate() -> None:
    context.track_media()
    # A Material icon here would be fetched from Google.
    st.set_page_config("LesionLab", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")
    hidden = (
        NOT_FOR_VISITORS if context.visitor() else ["present"] * (context.ACCESS.mode != "demo")
    )
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
        if name not in hidden
    ]
    st.navigation(pages, position="top").run()


def show_error(error: Exception) -> bool:
    """A page may simply let a `UserError` rise. No error shows a traceback."""
    st.error(plain(context.describe(error)))
    return True


app = st.App(
    navigate,
    lifespan=lifespan,
    routes=editor_routes.ROUTES,
    middleware=[Middleware(Gate, context.ACCESS, context.room()), Middleware(in_bursts)],
    on_script_error=show_error,
)
