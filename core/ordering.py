"""Ordering names as people do."""

import re


def natural(name: str) -> tuple[str, str]:
    """A sort key that puts `2.jpg` before `10.jpg`."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name
