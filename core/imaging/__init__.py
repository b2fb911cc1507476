"""Pixels in, pixels out: reading, resizing, augmentation, overlays, synthetic lesions."""
