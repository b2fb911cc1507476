"""The ISIC Archive's public API, version 2. Nothing is contacted until a method is called."""

import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ReadTimeoutError
from urllib3.util import Retry

from ..errors import UserError
from .sources import MAX_FILE_BYTES

ADDRESS = "https://api.isic-archive.com/api/v2/"
_TIMEOUTS = 3.05, 15
_TRIES = 4
_MOST_JSON_BYTES = 20_000_000


class Offline(UserError):
    def __init__(self) -> None:
        super().__init__("The ISIC Archive cannot be reached. Is this computer offline?")


@dataclass(frozen=True)
class ArchiveImage:
    isic_id: str
    url: str
    """May be signed, and lapses, so it is never stored."""
    size: int
    facts: dict[str, str]
    """Licence, attribution and metadata, under the column names of the Archive's own CSV."""

    @property
    def brief(self) -> dict[str, str]:
        return {
            "image": self.isic_id,
            "diagnosis": self.facts.get("diagnosis_3") or self.facts.get("diagnosis_1", ""),
            "licence": self.facts.get("copyright_license", ""),
            "attribution": self.facts.get("attribution", ""),
        }


@dataclass(frozen=True)
class Search:
    query: str = ""
    collections: str = ""
    """Ids, parted by commas."""


def _image(record: Any) -> ArchiveImage:
    if not re.fullmatch(r"ISIC_[0-9]{7}", record["isic_id"]):
        raise ValueError("an image's id is not ISIC_ and seven digits")
    groups = record.get("metadata") or {}
    facts = {key: record.get(key) for key in ("copyright_license", "attribution")}
    for group in "acquisition", "clinical":
        facts |= groups.get(group) or {}
    file = record["files"]["full"]
    text = {key: str(value) for key, value in facts.items() if value not in (None, "")}
    return ArchiveImage(record["isic_id"], str(file["url"]), int(file["size"]), text)


class ArchiveClient:
    def __init__(self) -> None:
        self._address = os.environ.get("LESIONLAB_ISIC_URL", ADDRESS).rstrip("/") + "/"
        self._session = requests.Session()
        self._session.auth = lambda request: request  # or ~/.netrc's login would be sent
        retry = Retry(
            total=8,
            connect=1,
            read=3,
            other=0,
            backoff_factor=0.3,
            status_forcelist=(429, 500, 502, 503, 504),
            raise_on_status=False,
            retry_after_max=60,
        )
        for scheme in "http://", "https://":
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def _get(self, url: str, most: int, params: dict[str, Any] | None = None) -> bytes:
        for attempt in range(_TRIES):
            try:
                with self._session.get(url, params=params, timeout=_TIMEOUTS, stream=True) as reply:
                    if reply.status_code == 400:
                        raise UserError(
                            "The ISIC Archive did not understand the search. Write it like: "
                            "diagnosis_3:Melanoma* AND image_type:dermoscopic"
                        )
                    if not reply.ok:
                        raise UserError(f"The ISIC Archive answered HTTP {reply.status_code}.")
                    body = bytearray()
                    for chunk in reply.iter_content(2**16):
                        body += chunk
                        if len(body) > most:
                            raise UserError("The ISIC Archive sent more than it announced.")
                    return bytes(body)
            except requests.RequestException as error:
                stalled = isinstance(next(iter(error.args), None), ReadTimeoutError)
                if not stalled and not isinstance(error, requests.exceptions.ChunkedEncodingError):
                    raise Offline from error
                time.sleep(0.3 * attempt)  # the body was cut, which Retry does not cover
        raise UserError("The connection to the ISIC Archive kept breaking.")

    def _pages(self, search: Search, limit: int) -> Iterator[tuple[int, list[ArchiveImage]]]:
        if not re.fullmatch(r"[0-9, ]*", search.collections):
            raise UserError("Collections are numbers parted by commas, such as 212 or 65,70.")
        asked = {"query": search.query.strip(), "collections": search.collections.replace(" ", "")}
        params: dict[str, Any] | None = {k: v for k, v in asked.items() if v} | {"limit": limit}
        url = self._address + "images/search/"
        visited = set()
        while url and url not in visited:
            visited.add(url)
            try:
                page = json.loads(self._get(url, _MOST_JSON_BYTES, params))
                found = int(page.get("count") or 0), [_image(r) for r in page["results"]]
                url, params = str(page.get("next") or ""), None
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise UserError(f"The ISIC Archive's answer makes no sense ({error}).") from error
            yield found
            if url and urlsplit(url)[:2] != urlsplit(self._address)[:2]:
                raise UserError("The ISIC Archive's next page is on another site.")

    def search(self, search: Search, limit: int) -> tuple[int, list[ArchiveImage]]:
        """How many images match, and the first `limit` of them, oldest first."""
        total = 0
        images: dict[str, ArchiveImage] = {}
        for count, found in self._pages(search, min(limit, 100)):
            total = total or count  # later pages give none
            images |= {image.isic_id: image for image in found}
            if len(images) >= limit or not found:
                break
        return max(total, len(images)), list(images.values())[:limit]

    def download(self, image: ArchiveImage) -> bytes:
        if urlsplit(image.url).scheme not in ("https", urlsplit(self._address).scheme):
            raise UserError("Its address is not a secure web address.")
        return self._get(image.url, min(MAX_FILE_BYTES, 2 * image.size + 2**20))
