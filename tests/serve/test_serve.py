"""The server's messages and its links, without a browser."""

import json
import re
import socket
import time
from pathlib import Path

import numpy as np
import pytest
from harness import SANITIZED, lopsided, psnr, read_png, render, run
from served import (
    Client,
    Link,
    decode,
    get,
    join,
    picture_at_rest,
    pictures,
    serving,
    write_volumes,
)


@pytest.fixture
def server():
    write_volumes()
    with serving("lumps.npy", "other.npy") as started:
        yield started


def status_of(server, key):
    text = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"^{key}:\s*(\d+)", text, re.MULTILINE)[1])


def test_it_prints_its_url_and_the_tunnel(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}", server.url)
    lines = [server.process.stdout.readline() for _ in range(2)]
    assert f"ssh -N -L {server.port}:127.0.0.1:{server.port} " in lines[1]


def test_a_bad_start_names_its_cause(server):
    assert "absent.nrrd" in run("serve", "absent.nrrd", status=1).stderr
    assert "--port 0" in run("serve", "lumps.npy", "--port", server.port, status=1).stderr
    assert "65535" in run("serve", "lumps.npy", "--port", "70000", status=2).stderr
    assert "IPv4" in run("serve", "lumps.npy", "--listen", "anywhere", status=2).stderr
    assert "no folder" in run("serve", "lumps.npy", "--root", "absent", status=1).stderr
    assert "voxmarch serve" in run("lumps.npy", "--port", "1", "-o", "a.png", status=2).stderr


@pytest.mark.parametrize(
    "flags, levels",
    [
        ([], 0),
        (["--background", "transparent", "--supersample", "2"], 0),
        (["--mode", "path", "--samples", "4"], 0),
        (["--axes", "--scale-bar"], 1),
    ],
)
def test_the_picture_at_rest_is_the_headless_one(flags, levels, backend):
    write_volumes()
    words = ["lumps.npy", "--azimuth", "30", "--elevation", "20", "--zoom", "1.2", *flags]
    with serving(*words, backend=backend) as server:
        shown = picture_at_rest(join(server), 200, 150)
    assert np.abs(shown - render(*words, "--size", "200x150", "--backend", backend)).max() <= levels


@pytest.mark.parametrize("width, height", [(160, 120), (1501, 1003)])  # one strip, and eleven
def test_a_draft_is_a_jpeg_of_the_same_view(server, width, height):
    rest = picture_at_rest(join(server), width, height)
    second = join(server)
    second.send("resize", width=width, height=height)
    about, payload = second.wait_for("picture")
    assert about["format"] == "jpeg" and psnr(decode(payload), rest) > 30


def test_downloads_reproduce_the_view(server):
    client = join(server)
    client.ask("orbit", right=40, down=10)
    client.ask("set", name="tf", value="inferno")
    shown = picture_at_rest(client, 120, 90)
    for what in "picture", "scene":
        client.send("download", what=what)
        name, payload = client.wait_for("file")
        Path(name).write_bytes(payload)
        assert np.array_equal(render(name, "--backend", "cpu"), shown)
    assert np.array_equal(read_png("lumps.png"), shown)


def test_a_gesture_is_one_step_of_the_history(server):
    client = join(server)
    for ambient in "0.3", "0.4":
        client.send("set", name="ambient", value=ambient, more=True)
    client.ask("end")
    client.ask("undo")
    assert client.state["values"]["ambient"] == "0.2" and not client.state["status"]["undo"]
    client.ask("redo")
    assert client.state["values"]["ambient"] == "0.4"


def test_slices_and_the_probe_show_the_voxels(server):
    client = join(server)
    client.ask("remove", layer=1)
    picture_at_rest(client, 64, 48)
    assert picture_at_rest(client, 64, 48, pane=1)[..., :3].any()
    client.ask("scroll", pane=1, planes=-3)
    client.ask("probe", pane=1, x=0.6, y=0.55)
    value, x, y, z = map(
        int, re.match(r"Value (\d+).*voxel (\d+), (\d+), (\d+)", client.state["probe"]).groups()
    )
    assert value == np.load("lumps.npy")[z, y, x] > 0
    client.ask("point", pane=1, x=0.6, y=0.55)
    assert client.state["slices"]["each"][0]["crosshair"] == pytest.approx([0.6, 0.55], abs=0.03)


def test_the_timeline_plays_a_series_named_beside_a_root():
    Path("root").mkdir()
    for frame in range(12):
        np.save(f"t{frame:02}.npy", np.roll(lopsided(), frame, 2).astype("u1"))
    with serving("t*.npy", "--root", "root") as server:
        client = join(server)
        picture_at_rest(client, 32, 24)
        assert client.state["time"]["count"] == 12
        client.send("play", on=True, fps=120)
        while client.state["time"]["frame"] < 11 or client.state["time"]["playing"]:
            assert "error" not in client.receive()[0]


def test_a_slow_link_gets_coarser_frames_and_only_the_newest():
    np.save("noise.npy", np.random.default_rng(1).integers(0, 256, (2, 300, 400), "u1"))
    with serving("noise.npy", "--mode", "slice", "--elevation", "90", "--tf", "gray") as server:
        quick = join(server)
        picture_at_rest(quick, 400, 300)
        slow = Client(Link(server.port, delay=0.02, rate=150e3).port, server.token)
        slow.send("resize", width=400, height=300)
        slow.wait_for("picture")
        for _ in range(15):
            quick.send("zoom", stops=0.01)
            newest = next(about for about, _ in pictures(quick) if about["format"] == "jpeg")
        drafts = []
        for about, payload in pictures(slow):
            if about["format"] == "png" and about["request"] >= newest["request"]:
                break
            drafts += [payload] * (about["format"] == "jpeg")
        fresh = join(server)  # whose link counts as quick until it is measured
        fresh.send("resize", width=400, height=300)
        fine = fresh.wait_for("picture")[1]
    assert len(drafts[-1]) < len(fine) and len(drafts) < 15


def test_a_client_that_stops_reading_stalls_no_other(server):
    stalled, client = join(server), join(server)
    stalled.socket.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stalled.send("resize", width=300, height=200)
    picture_at_rest(client, 300, 200)
    for number in range(1, 40):  # it even claims to have seen them
        stalled.send("seen", n=number)
        client.send("orbit", right=5)
        client.wait_for("picture")
    assert picture_at_rest(client, 100, 80)[..., :3].any()


def test_a_thousand_connections_leave_memory_flat(server):
    def visit(count):
        for number in range(count):
            client = join(server)
            client.send("resize", width=64, height=48)
            client.wait_for("hello" if number % 10 else "picture")
            client.socket.close() if number % 2 else client.socket.shutdown()
            assert get(server, "/").status == 403
        return status_of(server, "VmRSS"), len(
            list(Path(f"/proc/{server.process.pid}/fd").iterdir())
        )

    before, after = visit(50), visit(1000)
    assert after[1] <= before[1] + 2
    assert SANITIZED or after[0] - before[0] < 1024  # kB; a sanitizer holds on to what is freed


def test_at_rest_no_thread_wakes(server):
    def wakes():
        texts = [p.read_text() for p in Path(f"/proc/{server.process.pid}/task").glob("*/status")]
        return sum(map(int, re.findall(r"ctxt_switches:\s*(\d+)", "".join(texts))))

    client = join(server)
    picture_at_rest(client, 64, 48)
    while not client.state["status"]["idle"]:
        client.receive()
    time.sleep(0.3)
    before = wakes()
    time.sleep(1)
    assert SANITIZED or wakes() - before <= 2


def test_nonsense_gets_an_error_and_the_link_goes_on(server):
    client = join(server)
    for text in "", "{", "[]", "null", '{"do": 3}', "[" * 5000, json.dumps({"do": "function"}):
        client.socket.send(text)
        assert client.wait_for("error")[0]
    assert "ambient" in client.ask("set", name="ambient", value="bright")
    assert not client.ask("zoom", stops=1e308, x="left", pane=99)
