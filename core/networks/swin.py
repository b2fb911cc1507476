"""Swin U-Net."""
