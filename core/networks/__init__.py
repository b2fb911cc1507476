"""Backbones, network builders, the training loop, model files and inference."""
