"""Decides for every request whether it is the owner's, a demo visitor's, or refused."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.access import Access
from core.errors import UserError
from core.workflows.room import SENT_MB, UPLOAD_MB, Room

LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
PROXY_HEADERS = "forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"
APP_SHELL = re.compile(
    r"/([a-z]*|favicon\.png|manifest\.json|static/[\w./-]+|_stcore/(health|host-config)"
    r"|[a-z]+/_stcore/(health|host-config))"
)
"""The same for everyone, and with nothing of any workspace."""
VISITORS_OWN = re.compile(r"/(_stcore/upload_file/[\w/-]+|editor/[\w./-]+)")
"""Answered from the visitor's own session or workspace."""

request_cookies: ContextVar[Mapping[str, str]] = ContextVar("request_cookies")


def _same_origin(headers: Headers) -> bool:
    """False for another site's page in the user's own browser."""
    host = headers.get("host", "")
    return headers.get("origin") in (None, f"http://{host}", f"https://{host}")


def is_local(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    # The address stops other machines, however the server was bound, unless a proxy stands for
    # them. Host stops DNS rebinding.
    return (
        ip_address(scope["client"][0].removeprefix("::ffff:")).is_loopback
        and not any(name in headers for name in PROXY_HEADERS)
        and LOCAL_HOST.fullmatch(headers.get("host", "")) is not None
        and _same_origin(headers)
    )


def visitor_key(access: Access, cookies: Mapping[str, str]) -> str | None:
    key = cookies.get(access.cookie("visitor"), "")
    return key if re.fullmatch(r"[0-9a-f]{32}", key) else None


def _refusal(scope: Scope, reason: str, status: int = 403) -> ASGIApp:
    return (
        WebSocketClose(1008) if scope["type"] == "websocket" else PlainTextResponse(reason, status)
    )


class Gate:
    def __init__(self, app: ASGIApp, access: Access, room: Room) -> None:
        self._app, self._access, self._room = app, access, room

    def _signed_in(self, request: HTTPConnection) -> Response:
        """Swaps the link's secret for a cookie, so that it leaves the address bar."""
        rest = request.url.remove_query_params("token").query
        response = RedirectResponse(f"/{request.url.path.lstrip('/')}?{rest}".rstrip("?"), 303)
        response.set_cookie(self._access.cookie("owner"), self._access.secret, httponly=True)
        return response

    async def _welcome(self, scope: Scope, receive: Receive, send: Send) -> None:
        cookie = f"{self._access.cookie('visitor')}={secrets.token_hex(16)}"

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                attributes = "Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", f"{cookie}; {attributes}")
            await send(message)

        await self._app(scope, receive, with_cookie)

    def _for_visitor(self, request: HTTPConnection) -> ASGIApp:
        scope, path = request.scope, request.scope["path"]
        key = visitor_key(self._access, request.cookies)
        visitor = self._room.known(key or "")
        if ".." in path:
            return _refusal(scope, "There is nothing here.")
        if APP_SHELL.fullmatch(path) and scope.get("method") in ("GET", "HEAD"):
            arriving = key is None and re.fullmatch("/[a-z]*", path)
            return self._welcome if arriving else self._app
        if key and path == "/_stcore/stream":
            return self._app
        if key and VISITORS_OWN.fullmatch(path):
            with suppress(UserError):  # they may be back after their space was wiped
                visitor = self._room.admit(key)
        if visitor is None or not (VISITORS_OWN.fullmatch(path) or path in visitor.shown):
            return _refusal(scope, "That is not part of your visit.")
        if scope["method"] in ("POST", "PUT"):
            length = request.headers.get("content-length", "")
            known = length.isdecimal() and "transfer-encoding" not in request.headers
            if not known or int(length) > UPLOAD_MB * 1e6 + 4096 or visitor.sent > SENT_MB * 1e6:
                return _refusal(scope, "That is more than a visitor may send.", 413)
            visitor.sent += int(length)
        return self._app

    def _answer(self, scope: Scope) -> ASGIApp:
        access, request = self._access, HTTPConnection(scope)
        if access.mode == "local":
            reason = "LesionLab answers only on this machine, at localhost."
            return self._app if is_local(scope) else _refusal(scope, reason)
        if not _same_origin(request.headers):
            return _refusal(scope, "LesionLab does not answer other sites.")
        request_cookies.set(request.cookies)
        if scope["type"] == "http" and access.admits(request.query_params.get("token")):
            return self._signed_in(request)
        if access.admits(request.cookies.get(access.cookie("owner"))):
            return self._app
        if access.mode == "demo":
            return self._for_visitor(request)
        return _refusal(scope, "Open the secret link that LesionLab printed when it started.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app if scope["type"] == "lifespan" else self._answer(scope)
        await answer(scope, receive, send)
