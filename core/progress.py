"""How long work tells a page, a terminal or a run's record how far it is."""

from collections.abc import Callable

type Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few plain-text words on the current stage."""


def silent(share: float, stage: str) -> None:
    """The `Progress` of a caller that shows none."""


def held_at(share: float, progress: Progress) -> Progress:
    """For a step before or after the work that the share measures."""
    return lambda _, stage: progress(share, stage)


def within(progress: Progress, part: int, parts: int) -> Progress:
    """For one of several equal parts of the work, numbered from 0."""
    return lambda share, stage: progress((part + share) / parts, stage)
