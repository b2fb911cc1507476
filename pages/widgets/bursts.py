"""Sends a new page's elements together, since the browser redraws the page for each trickle."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

LONGEST_HOLD = 0.15
"""Seconds, after which a slow page shows what it has so far."""


class Outbox:
    """One browser's. It holds messages from a change of page until that page's script ends."""

    def __init__(self, send: Send) -> None:
        self._send, self._page = send, ""
        self._held: list[Message] = []
        self._timer: asyncio.Task[None] | None = None
        self._sending = asyncio.Lock()

    async def __call__(self, message: Message) -> None:
        self._held.append(message)
        news = ForwardMsg.FromString(message.get("bytes") or b"")
        if news.HasField("new_session"):
            previous, self._page = self._page, news.new_session.page_script_hash
            if previous not in ("", self._page) and not self._timer:
                self._timer = asyncio.create_task(self._release_later())
        if self._timer and news.WhichOneof("type") in ("script_finished", None):
            self._timer.cancel()
            self._timer = None
        if not self._timer:
            await self._release()

    async def _release(self) -> None:
        async with self._sending:
            while self._held:
                await self._send(self._held.pop(0))

    async def _release_later(self) -> None:
        await asyncio.sleep(LONGEST_HOLD)
        self._timer = None
        with suppress(OSError, RuntimeError):  # the tab has closed meanwhile
            await self._release()


def in_bursts(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, Outbox(send) if scope["type"] == "websocket" else send)

    return serve
