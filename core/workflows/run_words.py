"""Words about a run: the command that would repeat it, and how long it takes."""

import shlex
from collections.abc import Mapping
from typing import Any


def command_line(verb: str, dataset: str, options: Mapping[str, Any]) -> str:
    """True is a flag and a mapping is a repeated NAME=VALUE. None, False and "" are left out."""
    words = []
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [word for key, item in value.items() for word in (option, f"{key}={item}")]
        elif value is True:
            words.append(option)
        elif value is not False and value not in (None, ""):
            words += [option, str(value)]
    ordered = [*words, "--", dataset] if dataset.startswith("-") else [dataset, *words]
    return shlex.join(["lesionlab", verb, *ordered])


def rough_duration(seconds: float) -> str:
    if seconds < 55:
        return "under a minute"
    minutes = round(seconds / 60)
    if minutes < 100:
        return f"about {minutes} minute{'s' * (minutes > 1)}"
    return f"about {round(minutes / 60)} hours"
