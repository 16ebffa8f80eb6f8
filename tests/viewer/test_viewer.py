"""The real window, under Xvfb, driven with xdotool and judged by its pixels."""

import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from drag_and_drop import drop
from harness import PROGRAM, has_gpu, lopsided, psnr, read_png, render, run
from window_driver import Window, private_display

VIEWER = PROGRAM.with_name("voxmarch-viewer")
VOLUME = "it's a scan_32x24x20_uint8.raw"


@pytest.fixture(scope="module")
def display():
    missing = [tool for tool in ("Xvfb", "xdotool", "xclip") if not shutil.which(tool)]
    if missing or not VIEWER.exists():
        pytest.skip(f"missing: {missing or VIEWER}")
    with private_display() as name:
        yield name


@pytest.fixture
def show(display):
    """Opens a window. Afterwards it must quit cleanly, with no word from a sanitizer."""
    lopsided((20, 24, 32)).astype("u1").tofile(VOLUME)
    opened = []

    def open_window(*words, backend="cpu", status=0, **options):
        command = [PROGRAM, *words, "--backend", backend]
        opened.append((Window(display, command, **options), status))
        return opened[-1][0]

    yield open_window
    for window, status in opened:
        try:
            assert window.quit() == status, window.stderr()
            assert "Sanitizer" not in window.stderr() and "runtime error" not in window.stderr()
        finally:
            window.close()


def pixels(window, name):
    return np.asarray(window.screenshot(name).convert("RGB")).astype(float)


def without_marker(window, picture):
    x, y, width, height = np.array(window.box("marker")) * window.scale
    left, top = np.array(window.box("view")[:2]) * window.scale
    picture = picture[..., :3].copy()
    picture[int(y - top) : int(y - top + height), int(x - left) : int(x - left + width)] = 0
    return picture


def seen(window):
    return without_marker(window, pixels(window, "view"))


def copied_command(window):
    window.keys("ctrl+c")
    return window.clipboard()


def flag(window, name):
    words = shlex.split(copied_command(window))
    return words[words.index(name) + 1] if name in words else None


def headless(window):
    """What a shell makes of the copied command, in another folder."""
    command = copied_command(window)
    folder = Path("elsewhere")
    folder.mkdir(exist_ok=True)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, cwd=folder, env={**os.environ, "PATH": path})
    return read_png(folder / shlex.split(command)[-1])


def assert_shows_its_command(window, tolerance=0):
    assert np.abs(without_marker(window, headless(window)) - seen(window)).max() <= tolerance


def submit(window, shortcut, text):
    window.keys(shortcut)
    window.enter(text)


def test_open_drag_edit_resize_save_and_quit(show, backend):
    window = show(VOLUME, backend=backend)
    assert VOLUME in window.title() and "voxmarch" in window.title()
    assert f"{backend.upper()}: " in window.state["renderer"]
    if backend == "gpu":
        assert os.environ.get("VOXMARCH_TEST_ROUTE", "") in window.state["renderer"]
    first = seen(window)
    size = "x".join(map(str, window.box("view")[2:]))
    untouched = render(VOLUME, "--size", size, "--backend", backend)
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
    if not has_gpu():
        pytest.skip("there is no GPU")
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


def test_points_are_added_deleted_recoloured_and_undone(show):
    window = show(VOLUME, "--tf", "0:#ff0000:0,100:#ff0000:0.5")
    first, points = seen(window), flag(window, "--tf")
    window.click(window.at("plot", 0.3, 0.1))
    added = seen(window)
    assert "opacity 2" in window.state["places"] and psnr(first, added) < 35
    window.click("opacity 1", button=3)
    assert flag(window, "--tf") == points
    window.keys("ctrl+z")
    assert np.array_equal(added, seen(window))

    window.click(window.at("palette", 0.3))
    window.click(window.at("picker", 0.97, 0.3))
    window.click(window.at("view", 0.9, 0.9))
    assert added[..., 1].sum() * 2 < seen(window)[..., 1].sum()
    assert_shows_its_command(window)
    window.keys(*["ctrl+z"] * 3)
    assert np.array_equal(first, seen(window))
    window.keys("ctrl+y")
    assert np.array_equal(added, seen(window))


def test_presets_window_and_settings_reach_the_command(show):
    window = show(VOLUME, size=(1100, 900))
    window.click("presets")
    window.click("viridis")
    assert flag(window, "--tf") == "viridis"
    assert_shows_its_command(window)
    window.drag(window.at("window", 0.01), window.at("window", 0.25))
    assert float(flag(window, "--range").split(",")[0]) > 15
    window.click("cubic")
    window.xdotool("keydown", "ctrl")
    window.click("step")
    window.xdotool("keyup", "ctrl")
    window.enter("0.75")
    assert flag(window, "--step") == "0.75"
    window.click("gradient")
    window.click("log-scale")
    assert "--log-scale" in copied_command(window)
    assert flag(window, "--filter") == "cubic"
    assert_shows_its_command(window)
    window.click("mip")
    assert flag(window, "--mode") == "mip"
    assert_shows_its_command(window)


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


def test_anatomy_has_its_letters(show):
    header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 32 24 20\nencoding: raw\n"
    space = "space: left-posterior-superior\nspace directions: (1,0,0) (0,1,0) (0,0,2)\n\n"
    Path("body.nrrd").write_bytes((header + space).encode() + Path(VOLUME).read_bytes())
    window = show("body.nrrd")
    window.click("A")
    assert (flag(window, "--azimuth"), flag(window, "--elevation")) == ("90", "0")
    assert window.at("R")[0] < window.at("L")[0] and window.at("S")[1] < window.at("I")[1]
    # As radiologists see it, the patient's left is on the right, and the front is at the top.
    _, (x, y, _) = probed(window, window.at("slice 0", 0.8, 0.3))
    assert x > 16 and y < 12


def probed(window, at):
    words = window.hover(*at)["news"].replace(",", "").split()
    assert words[0] == "Value", words
    return float(words[1]), tuple(map(int, words[4:7]))


def test_the_probe_and_the_slices_give_the_voxels(show):
    voxels = lopsided((20, 24, 32))
    window = show(VOLUME)
    row, column = np.unravel_index(seen(window).sum(axis=2).argmax(), seen(window).shape[:2])
    value, (x, y, z) = probed(window, np.add(window.box("view")[:2], (column, row)))
    assert value == voxels[z, y, x] > 0

    window.click(window.at("slice 1", 0.7, 0.62))
    at = window.at("slice 0", 0.65, 0.62)
    value, (x, y, z) = probed(window, at)
    assert value == voxels[z, y, x] > 40 and x > 16 and y < 12 and z < 10
    assert window.screenshot().getpixel(at)[0] == pytest.approx(255 * value / voxels.max(), abs=4)


def test_saving_asks_before_it_replaces(show):
    Path("old.png").write_text("an earlier picture")
    window = show(VOLUME)
    submit(window, "ctrl+s", "old.png")
    window.keys("Return")
    assert Path("old.png").read_text() == "an earlier picture"
    window.click("width")
    window.enter("333")
    window.click("Replace 0")
    assert read_png("old.png").shape[1] == 333
    assert np.array_equal(read_png("old.png"), headless(window))
    for _ in range(2):
        window.keys("ctrl+s")
        window.click("Save 0")
    assert len(list(Path().glob("it's a scan*.png"))) == 2


def test_a_scene_file_brings_the_view_back(show):
    window = show(VOLUME, "--mode", "mip", "--background", "white")
    window.drag(window.at("view"), window.at("view", 0.7, 0.6))
    saved = seen(window)
    submit(window, "ctrl+shift+s", "view")
    np.arange(512).astype("u1").tofile("other_8x8x8_uint8.raw")
    submit(window, "ctrl+o", "other_8x8x8_uint8.raw")
    assert "other" in window.title() and psnr(saved, seen(window)) < 20
    submit(window, "ctrl+o", "view.json")
    assert VOLUME in window.title() and np.array_equal(saved, seen(window))


def test_dropped_files_open(show, display):
    window = show("demo", size=(640, 400))
    Path("blue.json").write_text('[{"Name": "blue", "RGBPoints": [0, 0, 0, 1, 1, 0, 0, 1]}]')
    for name in (VOLUME, "blue.json"):
        drop(display, int(window.id), Path(name))
        window.settle()
    red, _, blue = seen(window).sum(axis=(0, 1))
    assert VOLUME in window.title() and blue > 2 * red
    assert_shows_its_command(window)


def test_a_bad_file_leaves_the_volume_in_place(show):
    window = show(VOLUME)
    before = seen(window)
    Path("broken.json").write_text("{ not a scene")
    submit(window, "ctrl+o", "broken.json")
    assert "broken.json" in window.state["banner"] and VOLUME in window.title()
    window.click("Dismiss")
    assert np.array_equal(before, seen(window))


def test_a_missing_file_is_an_error_in_the_window(show):
    window = show("absent.raw", status=1)
    assert "absent.raw" in window.state["banner"] and "absent.raw" in window.stderr()


def test_a_raw_file_gets_its_shape_from_a_dialog(show):
    shutil.copy(VOLUME, "plain.raw")
    window = show("plain.raw", "--dims", "30x24x20", "--type", "uint8")
    sheared = pixels(window, "preview")
    assert "shape 0" in window.state["places"]
    window.click("dims 0")
    window.enter("32")
    assert psnr(sheared, pixels(window, "preview")) < 25
    window.click("Open 0")
    assert flag(window, "--dims") == "32x24x20"
    assert_shows_its_command(window)


def write_large(name="large_96x80x64_uint16.raw"):
    (200 * lopsided((64, 80, 96))).astype("<u2").tofile(name)
    return name


def labels(frames):
    return " ".join(frame.get("renderer", "") for frame in frames)


def test_a_file_past_the_memory_moves_reduced_and_rests_exact(show, backend):
    words = [write_large(), "--memory", "400K", "--gpu-memory", "400K"]
    window = show(*words, backend=backend)
    size = "x".join(map(str, window.box("view")[2:]))
    untouched = render(*words, "--size", size, "--backend", backend)
    assert np.array_equal(seen(window), without_marker(window, untouched))
    assert "not final" not in window.state["renderer"] and "96 × 80 × 64" in window.state["news"]

    before = len(window.frames)
    window.drag(window.at("view"), window.at("view", 0.7, 0.6))
    assert "reduced copy, not final" in labels(window.frames[before:])
    assert not window.state["reduced"] and flag(window, "--memory")
    assert_shows_its_command(window)

    assert "Value about" in window.hover(*window.at("slice 0"))["news"]
    assert pixels(window, "slice 0").std() > 10


def test_light_that_needs_the_whole_volume_stays_on_the_reduced_copy(show):
    window = show(write_large(), "--memory", "400K", "--shade", "soft")
    assert "needs the whole volume" in window.state["banner"]
    assert "not final" in window.state["renderer"] and seen(window).max() > 100


def test_the_memory_budgets_outlive_the_file(show):
    window = show(VOLUME, "--memory", "400K", "--gpu-memory", "64M")
    budgets = [flag(window, name) for name in ("--memory", "--gpu-memory")]
    submit(window, "ctrl+o", str(Path(write_large()).resolve()))
    assert "large" in window.title() and "not final" in labels(window.frames)
    assert all(budgets) and budgets == [flag(window, name) for name in ("--memory", "--gpu-memory")]


def test_a_volume_past_the_gpu_moves_reduced_and_rests_exact(show):
    if not has_gpu():
        pytest.skip("there is no GPU")
    window = show(write_large(), "--gpu-memory", "600K", backend="gpu")
    window.drag(window.at("view"), window.at("view", 0.7, 0.6))
    assert "reduced copy, not final" in labels(window.frames) and not window.state["reduced"]
    assert_shows_its_command(window)


def cpu_ticks(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def test_nothing_is_drawn_at_rest(show):
    window = show(VOLUME)
    time.sleep(1)
    window.read_frames()
    frames, ticks = len(window.frames), cpu_ticks(window.process)
    time.sleep(1)
    window.read_frames()
    assert len(window.frames) == frames and cpu_ticks(window.process) - ticks <= 1


def test_an_endless_picture_blocks_nothing(show):
    window = show(VOLUME, "--mode", "path", "--samples", 65536, "--step", 0.01, wait=False)
    window.wait_for(lambda frame: frame["frame"] > 0)
    assert any(0 < frame["width"] < window.box("view")[2] for frame in window.frames)
    window.keys("ctrl+s", wait=False)
    window.wait_for(lambda frame: "Save 0" in frame["places"])
    window.keys("Return", wait=False)
    window.wait_for(lambda frame: "Cancel" in frame["places"])
    window.keys("Escape", wait=False)
    assert "cancelled" in window.state["news"]
    for size in [(330, 250), (900, 600), (700, 500)]:
        window.resize(*size, wait=False)
    window.xdotool("windowunmap", "--sync", window.id, "windowmap", "--sync", window.id)
    window.xdotool("windowfocus", "--sync", window.id)
    window.drag(window.at("view"), window.at("view", 0.7, 0.6), wait=False)
    assert not list(Path().glob("*.png*"))


def test_no_display_suggests_a_png():
    quiet = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    message = run("demo", status=1, env=quiet).stderr
    assert "no display" in message and "-o" in message


def test_headless_use_links_no_window_library():
    libraries = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert not [name for name in ("libGL", "libglfw", "libX11") if name in libraries]
