"""The presenter's page in a demo: the room's address, and what the room may see."""

import segno
import streamlit as st

from core.access import network_addresses
from pages.widgets.context import owners_workspace, room

address, *others = network_addresses(st.get_option("server.port"))
code, controls = st.columns([5, 6], gap="large")
code.image(
    segno.make(address, micro=False).png_data_uri(scale=14, border=3),
    width="stretch",
    alt=f"A QR code for {address}",
)
with controls:
    st.title("Try it on your phone")
    st.code("\n".join([address, *others]), None)
    if "//localhost:" in address:
        st.warning("This computer is on no network. Join one, or start a hotspot, and reload.")
    st.caption(
        "Each visitor gets a private space, which is wiped after half an hour away and when the "
        f"demo ends. Visitors now: {len(room())}."
    )
    with st.expander("Publish a dataset"):
        titles = {None: "Nothing"} | {d.id: d.title for d in owners_workspace().datasets.all()}
        st.session_state.publishing = room().published if room().published in titles else None
        st.selectbox(
            "On show to the room",
            list(titles),
            format_func=titles.__getitem__,
            key="publishing",
            placeholder="Nothing",
            on_change=lambda: setattr(room(), "published", st.session_state.publishing),
        )
        st.caption(
            "Visitors can then see its images, their file names and labels, and its finished "
            "runs, until the demo ends. They can change none of it."
        )
