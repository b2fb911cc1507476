"""A stand-in for the ISIC Archive on a loopback port: cursor paging, 429s and cut connections."""

import json
import re
import threading
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.datasets.files import photo

DIAGNOSES = [
    *("Nevus", "Melanoma in situ", "Basal cell carcinoma", "Squamous cell carcinoma, NOS"),
    *("Seborrheic keratosis", "Dermatofibroma"),
]


class Archive(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.faults = {}
        """By path: what to do to its next requests, each an HTTP status or "cut"."""
        self.next_site = self.url
        self.records = [self.record(number) for number in range(150)]
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def record(self, number):
        diagnosis = DIAGNOSES[number % 6]
        clinical = {
            "diagnosis_1": "Malignant" if re.search("Mela|carc", diagnosis) else "Benign",
            "diagnosis_3": diagnosis,
            "lesion_id": f"IL_{number // 2}",
        }
        file = {"url": f"{self.url}/files/{number}?Signature=SIGNED", "size": 4000}
        return {
            "isic_id": f"ISIC_{number:07}",
            "copyright_license": "CC-BY" if number % 5 == 4 else "CC-0",
            "attribution": f"Clinic {number % 3}",
            "files": {"full": file},
            "metadata": {"acquisition": {"image_type": "dermoscopic"}, "clinical": clinical},
        }

    def page(self, asked):
        found = self.records
        for term in filter(None, asked.get("query", "").split(" AND ")):
            key, pattern = term.split(":")
            found = [
                record
                for record in found
                for flat in [
                    record | record["metadata"]["acquisition"] | record["metadata"]["clinical"]
                ]
                if fnmatch(flat.get(key, ""), pattern.strip('"'))
            ]
        start = int(asked.get("cursor", 0))
        end = start + min(100, int(asked.get("limit", 100)))
        following = f"{self.next_site}/api/v2/images/search/?{urlencode(asked | {'cursor': end})}"
        return {
            "count": None if start else len(found),
            "next": following if end < len(found) else None,
            "results": found[start:end],
        }

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, _, path, query, _ = urlsplit(self.path)
        self.server.requests.append(path)
        fault = (self.server.faults.get(path) or [None]).pop(0)
        status = fault if isinstance(fault, int) else 200
        try:
            if path.startswith("/files/"):
                body = photo(int(path[7:]))
            else:
                body = json.dumps(self.server.page(dict(parse_qsl(query)))).encode()
        except ValueError:
            status, body = 400, b"{}"
        self.send_response(status)
        self.send_header("Content-Length", len(body))
        if status == 429:
            self.send_header("Retry-After", 1)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass
