"""Sends ready-made requests over raw keep-alive sockets, from a process that shares no lock with the simulators."""

import asyncio
import gc
import multiprocessing
import re
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import NamedTuple

PATIENCE = 120
_HELLO = b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"


class Ack(NamedTuple):
    sent: float
    seconds: float
    status: int


def packed(delivery):
    """A webhook as the bytes that go on the wire, signed."""
    headers, body = delivery.request()
    lines = ["POST /webhook HTTP/1.1", "Host: 127.0.0.1", f"Content-Length: {len(body)}"]
    return "\r\n".join([*lines, *(f"{name}: {value}" for name, value in headers.items()), "", ""]).encode() + body


def send(ports, requests, *, connections=1, rate=None):
    """Gives an `Ack` for each request. The ports take turns, and each has its connections open beforehand.

    At a `rate` a second, no request waits for another: more connections are opened if all are busy. Without one,
    each connection sends its next request as soon as it has an answer.
    """
    acks = _process().submit(_run, ports, requests, connections, rate).result()
    refused = [ack.status for ack in acks if not 200 <= ack.status < 300]
    assert not refused, f"{len(refused)} of {len(acks)} webhooks were refused, the first with {refused[0]}"
    return acks


@cache
def _process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _run(*arguments):
    gc.disable()
    try:
        return asyncio.run(asyncio.wait_for(_send_all(*arguments), PATIENCE))
    finally:
        gc.enable()


async def _send_all(ports, requests, connections, rate):
    idle = {port: deque() for port in ports}
    for port in ports:
        for _ in range(connections):
            await _exchange(link := await asyncio.open_connection("127.0.0.1", port), _HELLO)
            idle[port].append(link)
    await asyncio.sleep(0.01)  # For the server to put the last connection aside.
    room = asyncio.Semaphore(len(requests) if rate else connections)

    async def one(port, request):
        sent = time.time()
        link = idle[port].popleft() if idle[port] else await asyncio.open_connection("127.0.0.1", port)
        status, kept = await _exchange(link, request)
        ack = Ack(sent, time.time() - sent, status)
        if kept:
            idle[port].append(link)
        room.release()
        return ack

    began, tasks = time.time(), []
    try:
        for index, request in enumerate(requests):
            if rate:
                await asyncio.sleep(began + index / rate - time.time())
            await room.acquire()
            tasks.append(asyncio.create_task(one(ports[index % len(ports)], request)))
        return await asyncio.gather(*tasks)
    finally:
        for links in idle.values():
            for _, writer in links:
                writer.close()


async def _exchange(link, request):
    """The answer's status, and whether the connection stays open."""
    reader, writer = link
    writer.write(request)
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    length = re.search(rb"content-length: *(\d+)", head)
    await (reader.readexactly(int(length[1])) if length else reader.readuntil(b"0\r\n\r\n"))
    if closing := b"connection: close" in head:
        writer.close()
    return int(head[9:12]), not closing
