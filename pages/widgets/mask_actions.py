"""What a user can do with a method's mask, and how it scores."""

from collections.abc import Callable

import streamlit as st

from core.evaluation.mask_scores import dice, jaccard
from core.imaging.arrays import Mask
from core.workflows.segmenting import Proposal, keep_proposal, store_proposal
from core.workspace.images import ImageRecord

from .context import open_workspace
from .selection import open_page
from .text import DICE, JACCARD


def overlap_metrics(mask: Mask, reference: Mask) -> None:
    st.metric("Dice", f"{dice(mask, reference):.3f}", help=DICE)
    st.metric("Jaccard", f"{jaccard(mask, reference):.3f}", help=JACCARD)


def keep_or_correct(image: ImageRecord, proposal: Callable[[], Proposal], exists: bool) -> None:
    """`proposal` is called only on a click, because a full-size mask is slow to make."""
    judged = open_workspace().masks.history(image.id).personal is not None
    if st.button(
        "Replace the reviewed mask" if judged else "Keep as its mask",
        help="The reviewed one stays in the editor's history." if judged else None,
        type="secondary" if judged else "primary",
        icon=":material/check:",
        disabled=not exists,
    ):
        keep_proposal(open_workspace(), image, proposal())
        st.toast("Kept as this image's mask.", icon=":material/check:")
    if st.button("Open in the editor", icon=":material/brush:"):
        if exists:
            store_proposal(open_workspace(), image, proposal())
        open_page("correct", image)
