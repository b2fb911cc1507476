"""The HTTP calls behind the mask editor, which works without rerunning the page.

Workflows are imported inside the calls, so that the app's first page does not wait for them.
"""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from core.errors import STORAGE_ERRORS, UserError
from core.imaging.arrays import Image, fit_within, resize, size_of
from core.imaging.run_lengths import RunLengths
from core.imaging.writing import jpeg_bytes
from core.memory import pixel_cache
from core.paths import ASSETS
from core.workspace import Workspace
from core.workspace.images import PREVIEW_SIDE

from .context import describe, open_workspace, visitor
from .editor_requests import Fields, Gone, runs_json

OVERVIEW_SIDE = 1500
"""A quarter of a 24 MP photo's side, which JPEG decodes at a fraction of the cost."""


def _route(path: str, method: str, answer: Callable[[Fields], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = await request.json() if method == "POST" else {}
            if not isinstance(body, dict):
                raise UserError("The request is not a JSON object.")
            fields = Fields({**request.query_params, **body, **request.path_params})
            result = await run_in_threadpool(answer, fields)
        except (UserError, json.JSONDecodeError) as error:
            return JSONResponse({"error": str(error)}, 404 if isinstance(error, Gone) else 400)
        except STORAGE_ERRORS as error:
            return JSONResponse({"error": describe(error)}, 507)
        if isinstance(result, Response):
            return result
        return JSONResponse(result, headers={"Cache-Control": "no-store"})

    return Route(f"/editor/{path}", endpoint, methods=[method])


def _asset(fields: Fields) -> Response:
    known = {path.name: path for path in (ASSETS / "editor").iterdir()}
    if (path := known.get(fields.text("name"))) is None:
        raise Gone("The editor has no such file.")
    kind = "text/css" if path.suffix == ".css" else "text/javascript"
    return FileResponse(path, media_type=kind, headers={"Cache-Control": "no-cache"})


def _pixels(workspace: Workspace, image_id: int, longest: int | None) -> Image:
    return workspace.images.pixels(workspace.images.get(image_id), longest)


_kept_preview, _kept_original = pixel_cache(4)(_pixels), pixel_cache(1)(_pixels)


def _preview(image_id: int) -> Image:
    return _kept_preview(open_workspace(), image_id, PREVIEW_SIDE)


def _jpeg(pixels: Image) -> Response:
    # The address holds the file's digest, so what it names never changes.
    kept = {"Cache-Control": "private, max-age=3600, immutable"}
    return Response(jpeg_bytes(pixels, 95), media_type="image/jpeg", headers=kept)


def _picture(fields: Fields) -> Response:
    image = fields.image()
    if fields.flag("preview"):
        return _jpeg(_preview(image.id))
    return _jpeg(_pixels(open_workspace(), image.id, OVERVIEW_SIDE))


def _detail(fields: Fields) -> Response:
    """A part of the original, for a view that is zoomed in beyond the overview."""
    image = fields.image()
    left, right = (fields.integer(side, image.width) for side in ("left", "right"))
    top, bottom = (fields.integer(side, image.height) for side in ("top", "bottom"))
    if left >= right or top >= bottom:
        raise UserError("That part of the image is empty.")
    part = _kept_original(open_workspace(), image.id, None)[top:bottom, left:right]
    return _jpeg(resize(part, fit_within(size_of(part), fields.integer("longest"))))


def _version(mask_id: int) -> dict[str, Any]:
    masks = open_workspace().masks
    return {"mask": runs_json(masks.runs(mask_id)), "painted": runs_json(masks.painted(mask_id))}


def _sheet(fields: Fields) -> dict[str, Any]:
    from core.workflows.review_sheets import describe_image

    reader, arriving = fields.text("reader") or None, fields.flag("arriving")
    sheet = describe_image(open_workspace(), fields.record().id, reader, arriving)
    return sheet | (_version(sheet["opened"]) if sheet["opened"] else {})


def _queue(fields: Fields) -> dict[str, Any]:
    from core.workflows.review_sheets import describe_queue

    return describe_queue(open_workspace(), fields.queue_filter(), fields.optional("after"))


def _step(fields: Fields) -> list[int]:
    where, after, backwards = fields.queue_filter(), fields.optional("after"), fields.flag("back")
    return open_workspace().masks.queue.following(where, after, 1, backwards)


def _click(fields: Fields) -> list[int] | None:
    from core.segmentation.clicks import Click, apply_click

    image = fields.image()
    clicks = [
        Click(c.integer("x", image.width - 1), c.integer("y", image.height - 1), c.flag("inside"))
        for c in fields.each("clicks")
    ]
    mask, painted = fields.mask("mask", image), fields.mask("painted", image)
    return runs_json(apply_click(_preview(image.id), mask, clicks, painted))


def _tool(fields: Fields) -> list[int] | None:
    from core.segmentation.mask_tools import TOOLS, apply_tool

    mask = fields.mask("mask", fields.image()).decode()
    return runs_json(RunLengths.encode(apply_tool(fields.choice("tool", TOOLS), mask)))


def _propose(fields: Fields) -> list[int] | None:
    from core.workflows.segmenting import METHODS, propose_mask

    proposal = propose_mask(open_workspace(), fields.image(), fields.choice("method", METHODS))
    if proposal.mask is None or not proposal.mask.any():
        raise UserError(proposal.reason)
    return runs_json(RunLengths.encode(proposal.mask))


def _submit(fields: Fields) -> dict[str, Any]:
    from core.workflows.review import Submission, submit
    from core.workflows.review_sheets import describe_image
    from core.workflows.segmenting import METHODS

    if guest := visitor():
        guest.check_space()
    workspace, image = open_workspace(), fields.image()
    submission = Submission(
        mask=fields.mask("mask", image),
        reviewer=fields.text("reviewer"),
        verdict=fields.choice("verdict", ["accepted", "rejected", "flagged", None]),
        comment=fields.text("comment"),
        base_id=fields.optional("base"),
        method=fields.choice("method", [*METHODS, None]),
        painted=fields.mask("painted", image),
        seen=fields.integer("seen"),
        blind=fields.flag("blind"),
    )
    reader = submission.reviewer if submission.blind else None
    outcome = submit(workspace, image, submission)
    return asdict(outcome) | {"sheet": describe_image(workspace, image.id, reader)}


ROUTES = [
    _route("assets/{name}", "GET", _asset),
    _route("queue", "GET", _queue),
    _route("queue/step", "GET", _step),
    _route("versions/{version}", "GET", lambda fields: _version(fields.integer("version"))),
    _route("images/{image}", "GET", _sheet),
    _route("images/{image}/picture", "GET", _picture),
    _route("images/{image}/detail", "GET", _detail),
    _route("images/{image}/click", "POST", _click),
    _route("images/{image}/tool", "POST", _tool),
    _route("images/{image}/propose", "POST", _propose),
    _route("images/{image}/submit", "POST", _submit),
]
