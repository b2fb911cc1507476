"""Self-contained HTML pages, from the templates in assets/reports."""

import base64
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import VERSION
from ..imaging.arrays import Image
from ..imaging.writing import jpeg_bytes
from ..paths import ASSETS


def _embedded(image: Image) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg_bytes(image)).decode()


def render(template: str, **values: Any) -> bytes:
    """Every value is escaped, unless the template says otherwise."""
    loader = FileSystemLoader(ASSETS / "reports")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["embedded"] = _embedded
    return environment.get_template(f"{template}.html").render(version=VERSION, **values).encode()
