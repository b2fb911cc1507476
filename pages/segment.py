import streamlit as st

st.title("Segment")
