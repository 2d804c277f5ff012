"""On the real server, clients that stall, hang up or send a lot do not keep a webhook out."""

import asyncio
import json
import os
import socket
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import urllib3

import bot
from bot.web import buffering
from bot.web.deliveries import MAX_BODY
from tests.process import Server, until
from tests.web.posting import post, sign
from tests.world import SECRET, World

HEAD = b"POST /webhook HTTP/1.1\r\nHost: bot\r\nX-GitHub-Event: ping\r\n"
LARGEST = b"{" + b" " * (MAX_BODY - 2) + b"}"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with (
        closing(World(tmp_path_factory.mktemp("served"), None)) as world,
        Server(world.write_config(), world.env) as server,
    ):
        world.github.hook(f"{server.url}/webhook", SECRET)
        world.url, world.port = server.url, server.port
        yield world
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def connect(served):
    """Opens a connection to the server, and sends it these bytes."""
    with ExitStack() as stack:

        def connect(sent):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", served.port), 20))
            link.sendall(sent)
            return link

        yield connect


def request(body, signature="sha256=0"):
    return HEAD + f"X-Hub-Signature-256: {signature}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def status(link):
    return int(link.recv(4096)[9:12])


def test_a_command_gets_through_stalled_connections_of_every_sort(served, connect):
    answered_but_open = b"GET /health HTTP/1.0\r\n\r\n"
    half_a_chunk = HEAD + b"Transfer-Encoding: chunked\r\n\r\n5\r\nab"
    for sent in (b"", HEAD, request(b"{}")[:-1], half_a_chunk, answered_but_open) * 40:
        connect(sent)
    comment = served.repo.open_issue("asha").comment("asha", "@mxnet-bot add [Bug]")
    assert comment.delivery.status == 202
    until(lambda: comment.reactions)


def test_large_bodies_share_a_fixed_room_and_give_it_back(served, connect):
    large = json.dumps({"padding": "x" * 2**20}).encode()
    hogs = [connect(request(LARGEST)[:-1]) for _ in range(2)]
    until(lambda: post(served, large, event="ping").status == 503)
    assert post(served, b"{}", event="ping").status == 200
    assert status(connect(request(large))) == 401
    for hog in hogs:
        hog.close()
    until(lambda: post(served, LARGEST, event="ping").status == 200)


def test_a_body_may_come_in_chunks_but_not_past_25_mb(served, connect):
    assert post(served, iter([b"{", b"}"]), event="ping", signed=b"{}").status == 200
    assert status(connect(HEAD + b"Content-Length: %d\r\n\r\n" % (MAX_BODY + 1))) == 413
    assert status(connect(HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b \r\n" % (MAX_BODY + 1, LARGEST))) == 413


def test_odd_requests_get_plain_answers(served, connect):
    body = json.dumps(served.repo.open_pr("asha", deliver=False).delivery.payload).encode()
    odd_id = request(body, sign(body)).replace(b"ping", b"pull_request\r\nX-GitHub-Delivery: \xff\xfe", 1)
    assert status(connect(odd_id)) == 202
    assert status(connect(request(b"{}").replace(b"sha256=0", b"\xff"))) == 401
    for method, path, wanted in (("HEAD", "/health", 200), ("GET", "/ready?a=b", 200), ("GET", "/%ff%3F[", 404)):
        assert urllib3.request(method, served.url + path).status == wanted
    assert b"POST /webhook" in urllib3.request("GET", f"{served.url}/webhook").data


def test_a_body_that_drips_in_is_given_up(monkeypatch):
    monkeypatch.setattr(buffering, "DEADLINE", 0.05)
    sent = []

    async def drip():
        await asyncio.sleep(0.01)
        return {"type": "http.request", "body": b" ", "more_body": True}

    async def send(message):
        sent.append(message)

    app = buffering.BufferingApp(SimpleNamespace(webhook_secret=SECRET))
    asyncio.run(app({"type": "http", "headers": []}, drip, send))
    assert sent[0]["status"] == 408


def test_a_connection_whose_first_headers_never_end_is_closed(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import bot.web.server\nbot.web.server.IDLE = 1\n")
    path = os.pathsep.join([str(tmp_path), str(Path(bot.__file__).parents[1])])
    with (
        closing(World(tmp_path, None)) as world,
        Server(world.write_config(), world.env | {"PYTHONPATH": path}) as server,
        ExitStack() as stack,
    ):
        slow_body, *stalled = (
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 20)) for _ in range(3)
        )
        slow_body.sendall(request(b"{}", sign(b"{}"))[:-1])
        stalled[0].sendall(HEAD)
        assert [link.recv(1) for link in stalled] == [b"", b""]
        slow_body.sendall(b"}")
        assert status(slow_body) == 200
