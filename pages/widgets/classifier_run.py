"""What the Runs page says of any run that makes a classifier."""

import streamlit as st

from core.workspace.runs import Run

from . import shelf
from .class_metrics import estimate_metric
from .text import plain, research_notice


def outcome(run: Run) -> None:
    if run.active:
        st.caption("The test part is scored once, when the run ends.")
        return
    if run.state == "finished":
        test = run.facts["result"]["test"]
        estimate_metric(f"Test balanced accuracy, {test['n']:,} images", test, "balanced_accuracy")
    model = shelf.model_name(run)
    if model and st.button("Evaluate this model", type="primary", icon=":material/fact_check:"):
        where = {"dataset": str(run.dataset_id)} if run.dataset_id else {}
        st.switch_page("pages/evaluate.py", query_params=where | {"model": model})
    research_notice()


def provenance(run: Run, command: str | None) -> None:
    if "versions" in run.facts:
        sizes = "{train:,} training, {val:,} validation and {test:,} test images"
        st.markdown(f"{sizes.format(**run.facts['parts'])}, in split `{run.facts['split'][:12]}`.")
        st.markdown(plain(", ".join(" ".join(pair) for pair in run.facts["versions"].items())))
    if seconds := run.facts.get("result", {}).get("seconds_per_image"):
        st.markdown(f"Its model classifies an image in {seconds * 1000:.0f} ms.")
    if command:
        st.caption("To repeat it:")
        st.code(command, "bash", wrap_lines=True)
