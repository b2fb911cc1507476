"""Refuses every request that is not from this machine's own browser tab on this app."""

import re
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


def is_local(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # The address stops other machines, however the server was bound. Host stops DNS rebinding,
    # and Origin stops another site's page in the user's own browser.
    return (
        ip_address(scope["client"][0].removeprefix("::ffff:")).is_loopback
        and LOCAL_HOST.fullmatch(host) is not None
        and headers.get("origin") in (None, f"http://{host}", f"https://{host}")
    )


class LocalOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "websocket" and not is_local(scope):
            answer = WebSocketClose(1008)
        elif scope["type"] == "http" and not is_local(scope):
            answer = PlainTextResponse("LesionLab answers only on this machine, at localhost.", 403)
        await answer(scope, receive, send)
