"""The scale bar, the colour bar and the axes."""

import json
from pathlib import Path

import numpy as np
import pytest
from harness import render

CLEAR = "--tf=0:#0000ff:0,100:#ff0000:0"
MARKS = ["--scale-bar", "--color-bar", "--axes"]


def longest_run(mask):
    edges = np.diff(np.pad(mask, ((0, 0), (1, 1))).astype(int)).ravel()
    return (np.flatnonzero(edges == -1) - np.flatnonzero(edges == 1)).max()


@pytest.mark.parametrize("spacing", [1, 0.003, 250])
@pytest.mark.parametrize("camera", ["--ortho", "--fov=40"])
def test_the_scale_bar_is_a_round_length(spacing, camera, small_volume):
    spaced = f"--spacing={spacing},{spacing},{spacing}"
    picture = render(small_volume, spaced, camera, CLEAR, "--size=900x600", "--scale-bar")
    radius = spacing * np.linalg.norm([16, 12, 10]) / 2
    height = 2 * radius / (1 if camera == "--ortho" else np.cos(np.radians(20)))
    length = longest_run(picture[..., 0] == 255) * height / 600
    lead = length / 10 ** np.floor(np.log10(length * 1.02))
    assert min(abs(lead / round_lead - 1) for round_lead in (1, 2, 5)) < 0.01


def test_the_colour_bar_runs_up_through_the_colours(small_volume):
    picture = render(small_volume, CLEAR, "--size=400x300", "--color-bar")[..., :3]
    column = picture[:, np.ptp(picture, axis=2).sum(axis=0).argmax()]
    bar = column[np.abs(column[:, 0] + column[:, 2] - 255) < 2]
    assert len(bar) > 100
    assert np.abs(bar[:, 0] - np.linspace(255, 0, len(bar))).max() < 3


def test_the_axes_turn_with_the_camera(small_volume):
    def x_arrow(azimuth):
        view = [f"--azimuth={azimuth}", "--elevation=0", "--size=600x600"]
        red, green, blue, _ = np.moveaxis(render(small_volume, CLEAR, "--axes", *view), 2, 0)
        up = np.nonzero(blue > red + 100)[1].mean()
        return np.nonzero((red > 200) & (green < 130))[1].mean() - up

    assert x_arrow(270) > 10 and x_arrow(90) < -10


@pytest.mark.parametrize("page", [0, 255])
@pytest.mark.parametrize("mark", MARKS)
def test_a_mark_is_legible_on_any_page(mark, page, small_volume):
    for background in ("transparent", "white" if page else "black"):
        picture = render(small_volume, CLEAR, mark, "--size=400x300", "--background", background)
        alpha = picture[..., 3] / 255
        contrast = np.abs(picture[..., :3].mean(axis=2) - page) * alpha
        assert (contrast > 180).sum() > 20
        assert len(np.unique(contrast)) > 20  # anti-aliased


def test_marks_grow_with_the_image_and_leave_the_rest(small_volume):
    shares = []
    for size in ("600x400", "1800x1200"):
        bare, marked = (render(small_volume, "--size", size, *m) for m in ([], MARKS))
        shares.append((bare != marked).any(axis=2).mean())
    assert 0.005 < shares[0] < 0.04 and 0.6 < shares[1] / shares[0] < 1.2


@pytest.mark.parametrize(
    "flags",
    [
        "--size=1x1",
        "--size=500x3",
        "--size=60x200 --zoom=1e6 --spacing=1e-30,1e-30,1e-30",
        "--size=200x150 --range=-1e300,1e300",
        "--size=200x150 --range=1e15,1000000000000001",
        "--size=200x150 --range=1e-300,1e300 --log-scale",
    ],
)
def test_extremes_draw_within_the_image(flags, small_volume):
    picture = render(small_volume, *MARKS, *flags.split(), "--save-scene=s.json")
    assert [picture.shape[1], picture.shape[0]] == json.loads(Path("s.json").read_text())["size"]
