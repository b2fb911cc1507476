"""Names the device that a run would train on."""

import streamlit as st

from core.networks.device import expected_device


def device_notice() -> None:
    device = expected_device()
    st.caption(f":material/memory: Trains on: {device.name}")
    if device.warning:
        st.warning(device.warning, icon=":material/speed:")
