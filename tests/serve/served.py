"""What the tests of `voxmarch serve` share. Every server is their own, on loopback."""

import contextlib
import http.client
import io
import signal

import numpy as np
import pytest
from harness import PROGRAM, lopsided
from PIL import Image

pytest.importorskip("websocket", reason="python3-websocket is missing")
from bench.remote_client import Client, Link, Server, pictures  # noqa: E402, F401


def write_volumes():
    np.save("lumps.npy", lopsided((20, 24, 32)).astype("u1"))
    np.save("other.npy", lopsided((20, 24, 32))[::-1].astype("u1"))


@contextlib.contextmanager
def serving(*words, backend="cpu"):
    if not (PROGRAM.parent / "voxmarch-serve").exists():
        pytest.skip("this build has no server")
    server = Server(PROGRAM, *words, "--backend", backend)
    try:
        yield server
    finally:
        server.output = server.stop()
    assert "Sanitizer" not in server.output and "runtime error" not in server.output, server.output
    assert server.process.returncode == -signal.SIGTERM, server.output


def join(server, **options):
    return Client(server.port, server.token, **options)


def get(server, path, method="GET", **headers):
    """The response, with its text as `body`."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.body = response.read().decode()
    connection.close()
    return response


def decode(payload):
    return np.asarray(Image.open(io.BytesIO(payload)).convert("RGBA")).astype(float)


def picture_at_rest(client, width, height, pane=0):
    """It must be the client's first look at that pane, or at that size."""
    client.send("resize", pane=pane, width=width, height=height)
    whole = np.zeros((height, width, 4))
    for about, payload in pictures(client):
        if (about["pane"], about["format"], about["size"]) == (pane, "png", [width, height]):
            whole[slice(*about["rows"])] = decode(payload)
            if about["rows"][1] == height:
                return whole
