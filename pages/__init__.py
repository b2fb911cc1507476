"""One short Streamlit script for each page."""
