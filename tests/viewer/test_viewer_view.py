"""The picture in the window, the camera and the handles."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, need_gpu, psnr, read_png, render, run
from window_checks import (
    QUICK,
    VOLUME,
    assert_shows_its_command,
    copied_command,
    flag,
    headless,
    seen,
    submit,
    without_marker,
)


def test_open_drag_edit_resize_save_and_quit(show, backend):
    window = show(VOLUME, backend=backend)
    assert VOLUME in window.title() and "voxmarch" in window.title()
    assert f"{backend.upper()}: " in window.state["renderer"]
    if backend == "gpu":
        assert os.environ.get("VOXMARCH_TEST_ROUTE", "") in window.state["renderer"]
    first = seen(window)
    size = "x".join(map(str, window.box("view")[2:]))
    untouched = render(VOLUME, *QUICK, "--size", size, "--backend", backend)
    assert first.max() > 100 and np.array_equal(first, without_marker(window, untouched))

    window.drag(window.at("view"), window.at("view", 0.7, 0.6))
    turned = seen(window)
    assert psnr(first, turned) < 30

    window.drag(window.at("plot", 0.08, 0.6), window.at("plot", 0.1, 0.3))
    assert psnr(turned, seen(window)) < 35

    window.resize(1000, 640)
    assert seen(window).shape != turned.shape
    assert_shows_its_command(window)
    assert flag(window, "--backend") == backend

    submit(window, "ctrl+s", "figure")
    assert np.array_equal(read_png("figure.png"), headless(window))
    carried = render(VOLUME, "--scene", "figure.png", "--backend", backend)
    assert np.array_equal(read_png("figure.png"), carried)


def test_switching_the_backend_keeps_the_view(show):
    need_gpu()
    window = show(VOLUME, backend="gpu")
    window.drag(window.at("view"), window.at("view", 0.7, 0.6))
    on_gpu, command = seen(window), copied_command(window)
    window.keys("b")
    assert "CPU: " in window.state["renderer"] and psnr(on_gpu, seen(window)) > 40
    assert copied_command(window) == command.replace("--backend gpu", "--backend cpu")
    assert_shows_its_command(window)
    window.click("GPU")
    assert os.environ.get("VOXMARCH_TEST_ROUTE", "") in window.state["renderer"]
    assert np.array_equal(on_gpu, seen(window))


def test_a_missing_gpu_is_explained(show):
    window = show(VOLUME, CUDA_VISIBLE_DEVICES="")
    before = seen(window)
    window.keys("b")
    assert window.state["banner"] and "CPU: " in window.state["renderer"]
    window.keys("Escape")
    assert np.array_equal(before, seen(window))


def test_the_camera_follows_the_mouse_and_the_keys(show):
    window = show(VOLUME)
    first = seen(window)
    window.keys("x")
    assert (flag(window, "--azimuth"), flag(window, "--elevation")) == ("0", "0")
    window.keys("Left", "Down")
    assert (flag(window, "--azimuth"), flag(window, "--elevation")) == ("5", "5")
    window.click("Z")
    assert flag(window, "--elevation") == "90"

    window.keys("o", "minus", "minus", "minus")
    before = seen(window)
    x, y = window.at("view")
    window.drag((x, y), (x + 30, y), button=3)
    assert psnr(np.roll(before, 30, axis=1), seen(window)) > 40

    zoom = float(flag(window, "--zoom"))
    window.click("view", button=4)
    assert float(flag(window, "--zoom")) == pytest.approx(zoom * 1.15, rel=0.01)
    window.keys("o", "r")
    assert np.array_equal(first, seen(window))


def test_keys_fly_fit_and_hide_the_panels(show):
    window = show(VOLUME, size=(640, 300))
    window.keys("X")
    fitted = copied_command(window)
    assert flag(window, "--azimuth") == "180"
    x, y, z = map(float, flag(window, "--target").split(","))
    window.keys("w", "shift+Down", "plus")
    to_x, to_y, to_z = map(float, flag(window, "--target").split(","))
    assert to_x > x + 1 and to_y == pytest.approx(y, abs=0.01) and to_z > z + 0.5
    window.keys("f")
    assert copied_command(window) == fitted
    window.keys("F1")
    assert "Close" in window.state["places"]
    window.keys("Escape", "space")
    assert "Close" not in window.state["places"] and window.box("view") == [0, 0, 640, 300]


def test_slow_frames_lose_no_double_click_and_no_turn_of_the_wheel(show):
    window = show(VOLUME, "--tf", "0:#ffffff:1,100:#ffffff:1", size=(640, 400))
    target = flag(window, "--target")
    window.hover(*window.at("view", 0.55))
    with window.paused():
        window.xdotool("click", "--repeat", 2, "--delay", 1, 1)
    window.settle()
    assert flag(window, "--target") != target

    zoom = float(flag(window, "--zoom"))
    with window.paused():
        window.xdotool(*window.motion(*window.at("view")), "click", 4, *window.motion(1, 9))
    assert float(flag(window, "--zoom")) > zoom


@pytest.mark.parametrize(
    "flags, passes", [(["--supersample", 2], 4), (["--mode", "path", "--samples", 3], 3)]
)
def test_passes_add_up_to_the_headless_picture(show, backend, flags, passes):
    window = show(VOLUME, *flags, backend=backend, size=(640, 400))
    assert window.state["passes"] == passes
    assert_shows_its_command(window)


def test_the_overlay_shows_at_twice_the_scale(show):
    window = show(VOLUME, "--color-bar", "--scale-bar", size=(800, 500), VOXMARCH_UI_SCALE="2")
    assert flag(window, "--size") == "x".join(str(2 * side) for side in window.box("view")[2:])
    assert_shows_its_command(window, tolerance=1)


def test_handles_crop_and_clip(show):
    window = show(VOLUME, "--zoom", 0.9, "--azimuth", 30, "--clip", "0,0,1,15")
    before = seen(window)
    window.keys("c")
    x, y = window.at("knob 7")
    window.drag((x, y), (x, y + 40))
    assert 5 < float(flag(window, "--clip").split(",")[3]) < 14
    x, y = window.at("knob 6")
    window.drag((x, y), (x + 30, y))
    assert float(flag(window, "--clip").split(",")[1]) > 0.1
    window.drag(window.at("knob 3"), window.at("view"))
    crop = [float(share) for share in flag(window, "--crop").split(",")]
    assert crop == pytest.approx([0, 1, 0, 0.5, 0, 1], abs=0.1)
    window.keys("c")
    assert flag(window, "--azimuth") == "30" and seen(window).sum() < before.sum()
    assert_shows_its_command(window)


def cpu_ticks(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def test_nothing_is_drawn_at_rest(show):
    window = show(VOLUME)
    for _ in range(30):  # threads that are winding down may be slow to get their turn
        frames, ticks = len(window.frames), cpu_ticks(window.process)
        time.sleep(1)
        window.read_frames()
        if len(window.frames) == frames and cpu_ticks(window.process) - ticks <= 1:
            return
    pytest.fail("the viewer never slept for a second")


def test_the_class_matches_the_desktop_entry(show):
    window = show(VOLUME, size=(400, 300))
    for kind in ("--class", "--classname"):
        assert window.id in window.xdotool("search", kind, "^voxmarch$").split()


def test_no_display_suggests_a_png():
    quiet = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    message = run("demo", status=1, env=quiet).stderr
    assert "no display" in message and "-o" in message


def test_headless_use_links_no_window_library():
    libraries = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert not [name for name in ("libGL", "libglfw", "libX11") if name in libraries]
