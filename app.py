"""LesionLab's navigation and access gate. Start it with `lesionlab` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from core.paths import ASSETS
from pages.widgets import context, editor_routes
from pages.widgets.gate import LocalOnly

PAGES = {
    "examine": "center_focus_strong",
    "library": "photo_library",
    "segment": "gesture",
    "correct": "brush",
    "train": "model_training",
    "runs": "monitoring",
    "evaluate": "fact_check",
}


def navigate() -> None:
    # A Material icon here would be fetched from Google.
    st.set_page_config("LesionLab", str(ASSETS / "icon.svg"), layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "app.css")
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
    ]
    st.navigation(pages, position="top").run()


app = st.App(
    navigate,
    lifespan=context.lifespan,
    routes=editor_routes.ROUTES,
    middleware=[Middleware(LocalOnly)],
    on_script_error=context.show_error,
)
