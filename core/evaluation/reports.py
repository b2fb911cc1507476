"""Self-contained HTML pages, from the templates in assets/reports."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import VERSION
from ..imaging.writing import jpeg_address
from ..paths import ASSETS


def render(template: str, **values: Any) -> bytes:
    """Every value is escaped, unless the template says otherwise."""
    loader = FileSystemLoader(ASSETS / "reports")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["embedded"] = jpeg_address
    return environment.get_template(f"{template}.html").render(version=VERSION, **values).encode()
