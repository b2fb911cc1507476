import streamlit as st

st.title("Correct")
