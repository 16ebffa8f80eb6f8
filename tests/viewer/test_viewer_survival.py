"""The window under a full disk, signals, endless work and files that change."""

import fcntl
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import read_png, run
from window_checks import VOLUME, headless, seen, submit, write_large
from window_driver import PATIENCE

ENDLESS = ["--mode", "path", "--samples", 65536, "--step", 0.01]


@pytest.fixture
def old_picture():
    Path("out").mkdir()
    Path("out/old.png").write_text("old")
    return Path("out/old.png")


def begin_saving(window, replacing=None):
    window.keys("ctrl+s", wait=False)
    if replacing:
        window.enter(replacing, wait=False)
    window.click("Replace 0" if replacing else "Save 0", wait=False)
    window.wait_for(lambda frame: "Cancel" in frame["places"])


def test_an_endless_picture_blocks_nothing(show):
    window = show(VOLUME, *ENDLESS, wait=False)
    window.wait_for(lambda frame: frame["frame"] > 0)
    assert any(0 < frame["width"] < window.box("view")[2] for frame in window.frames)
    begin_saving(window)
    window.keys("Escape", wait=False)
    assert "cancelled" in window.state["news"]
    for size in [(330, 250), (900, 600), (700, 500)]:
        window.resize(*size, wait=False)
    window.xdotool("windowunmap", "--sync", window.id, "windowmap", "--sync", window.id)
    window.xdotool("windowfocus", "--sync", window.id)
    window.drag(window.at("view"), window.at("view", 0.7, 0.6), wait=False)
    assert not list(Path().glob("*.png*"))


def test_a_full_disk_keeps_the_old_file_and_the_window(show):
    Path("disk").mkdir()
    Path("old.png").write_text("old")
    run(VOLUME, "--save-scene", "old.json")
    prepare = "mount -t tmpfs -o size=256k none disk && cp old.png old.json disk"
    launcher = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        f'{prepare} && exec "$@"',
        "sh",
    ]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"]).returncode:
        pytest.skip("this user may not mount a small disk")
    window = show(VOLUME, launcher=launcher, size=(640, 500))
    disk = Path(f"/proc/{window.process.pid}/cwd/disk")
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(1 << 20))
    for shortcut, name in ("ctrl+s", "old.png"), ("ctrl+shift+s", "old.json"):
        submit(window, shortcut, f"disk/{name}")
        window.click("Replace 0")
        assert name in window.state["banner"] and "free some space" in window.state["banner"]
        assert (disk / name).read_text() == Path(name).read_text()
    assert sorted(os.listdir(disk)) == ["filler", "old.json", "old.png"]

    (disk / "filler").unlink()
    submit(window, "ctrl+s", "disk/new.png")
    assert np.array_equal(read_png(shutil.copyfile(disk / "new.png", "new.png")), headless(window))
    assert not window.state["banner"]


def test_ctrl_c_wakes_a_window_at_rest(show):
    window = show(VOLUME, size=(400, 300), status=-signal.SIGINT)
    window.process.send_signal(signal.SIGINT)
    window.process.wait(PATIENCE)
    assert "voxmarch:" not in window.stderr()


def test_a_signal_cancels_a_save(show, old_picture):
    window = show(VOLUME, *ENDLESS, size=(640, 400), wait=False, status=-signal.SIGTERM)
    window.wait_for(lambda frame: frame["frame"] > 0)
    begin_saving(window, replacing=old_picture)
    window.process.terminate()
    window.process.wait(PATIENCE)
    assert old_picture.read_text() == "old" and os.listdir("out") == ["old.png"]


def test_ctrl_c_in_mid_write_leaves_no_temporary_file(show, old_picture):
    window = show(VOLUME, size=(640, 400), status=-signal.SIGINT)
    submit(window, "ctrl+s", old_picture)
    # The kernel itself sends the signal, as soon as a file in the folder is made or written.
    folder = os.open("out", os.O_RDONLY)
    fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGINT)
    fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_MODIFY | fcntl.DN_CREATE)
    fcntl.fcntl(folder, fcntl.F_SETOWN, window.process.pid)
    window.xdotool(*window.motion(*window.at("Replace 0")), "click", 1)
    window.process.wait(PATIENCE)
    os.close(folder)
    assert os.listdir("out") == ["old.png"]
    assert old_picture.read_bytes() == b"old" or read_png(old_picture)[..., :3].max() > 100


def test_quitting_lets_a_save_finish(show):
    window = show(VOLUME, "--size", "1600x1200", size=(640, 400))
    window.keys("ctrl+s")
    with window.paused():
        window.xdotool("key", "Return", "ctrl+q")
    window.process.wait(PATIENCE)
    assert [read_png(path).shape for path in Path().glob("*.png")] == [(1200, 1600, 4)]


def test_a_paged_file_that_shrinks_is_named(show):
    window = show(VOLUME, "--memory", "400K", size=(640, 400))
    name = write_large()
    submit(window, "ctrl+o", name)
    os.truncate(name, 1000)
    window.keys("Left")
    assert name in window.state["banner"] and "shrank" in window.state["banner"]
    assert window.state["banner"] in window.stderr()


def test_a_mapped_file_that_shrinks_is_named(show):
    """One that fits the memory, but takes more than half of it."""
    window = show(VOLUME, "--memory", "1800K", size=(640, 400), status=1)
    name = write_large()
    submit(window, "ctrl+o", name)
    os.truncate(name, 1000)
    window.xdotool("key", "Left")
    window.process.wait(PATIENCE)
    assert f"{name}: it shrank" in window.stderr()


def test_a_small_file_may_change_while_it_is_open(show):
    window = show(VOLUME, size=(640, 400))
    before = seen(window)
    os.truncate(VOLUME, 0)
    window.keys("Left")
    window.keys("r")
    assert np.array_equal(before, seen(window))
