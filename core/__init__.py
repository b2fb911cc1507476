"""All of LesionLab's logic. Nothing here imports Streamlit."""

import os

VERSION = "0.1.0"

# Libraries read these when first imported, which may happen from any module below.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
