import streamlit as st

st.title("Examine")
