"""A new page reaches the browser whole and in order, and nothing else is kept waiting."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.widgets import bursts


def framed(**content):
    return {"type": "websocket.send", "bytes": ForwardMsg(**content).SerializeToString()}


def opening(page):
    return framed(new_session={"page_script_hash": page})


def element(text):
    return framed(delta={"new_element": {"markdown": {"body": text}}})


END = framed(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY)


def delivered_after_each(messages, then_wait_for=0):
    async def play():
        sent, counts = asyncio.Queue(), []
        outbox = bursts.Outbox(sent.put)
        for message in messages:
            await outbox(message)
            counts.append(sent.qsize())
        expected = max(then_wait_for, sent.qsize())
        return counts, [await asyncio.wait_for(sent.get(), 30) for _ in range(expected)]

    with ThreadPoolExecutor() as thread:  # Playwright keeps a loop running in this one
        return thread.submit(asyncio.run, play()).result()


def test_only_a_change_of_page_is_held_until_its_script_ends(monkeypatch):
    monkeypatch.setattr(bursts, "LONGEST_HOLD", 1000)
    messages = [m for page in "aabb" for m in (opening(page), element(page), END)]
    counts, sent = delivered_after_each(messages)
    assert (counts, sent) == ([1, 2, 3, 4, 5, 6, 6, 6, 9, 10, 11, 12], messages)


def test_a_slow_page_shows_what_it_has():
    messages = [opening("a"), END, opening("b"), element("title")]
    assert delivered_after_each(messages, then_wait_for=4) == ([1, 2, 2, 2], messages)


def test_closing_is_not_held(monkeypatch):
    monkeypatch.setattr(bursts, "LONGEST_HOLD", 1000)
    messages = [opening("a"), opening("b"), {"type": "websocket.close"}]
    assert delivered_after_each(messages) == ([1, 1, 3], messages)
