"""Layers from the command line: every mode, bricks, MPI, devices, units, masks and colour."""

import nibabel
import numpy as np
import pytest
from harness import lopsided, need_gpu, psnr, read_png, render, run
from large.test_bricks import mpirun

SHAPE = (44, 52, 60)
WARM = ["--tf=0:#000000:0,25:#802000:0,100:#ffc040:0.1", "--iso=60", "--density=1"]
COOL = ["--tf=0:#000000:0,25:#002080:0,100:#40c0ff:0.4", "--iso=50", "--density=1"]
VIEW = ["--size=97x71", "--azimuth=35", "--elevation=25", "--zoom=1.3"]
STYLES = [
    "",
    "--filter=cubic",
    "--sampling=point --shade=none --step=1.7",
    "--mode=mip",
    "--mode=minip",
    "--mode=average",
    "--mode=iso",
    "--supersample=2 --crop=0.1,0.8,0,1,0.3,1 --clip=1,1,1,100",
]
LIGHTS = ["--shade=soft", "--mode=path --samples=8"]


def write(name, voxels, axes=None, origin=(0, 0, 0), unit="mm"):
    """`voxels` is indexed [z, y, x]."""
    matrix = nibabel.affines.from_matvec(np.eye(3) if axes is None else axes, origin)
    image = nibabel.Nifti1Image(voxels.T, matrix)
    image.header.set_xyzt_units(unit)
    image.to_filename(name)
    return name


def balls(shape=SHAPE, ids=(1, 100, 7)):
    """The first two touch."""
    z, y, x = np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij")
    labels = np.zeros(shape, "u4" if max(ids) > 255 else "u1")
    for label, at in zip(ids, [(0.7, 0.7, 0.6), (0.7, 0.5, 0.7), (0.3, 0.3, 0.3)], strict=True):
        labels[(x - at[0]) ** 2 + (y - at[1]) ** 2 + (z - at[2]) ** 2 < 0.15**2] = label
    return labels


def colours(shape=SHAPE):
    """An RGB volume whose three lumps are each of one primary."""
    field = lopsided(shape)
    rgb = np.stack([field, field[:, ::-1], field[:, :, ::-1]], axis=-1) * 2.5
    return rgb.astype("u1", order="C").view([(band, "u1") for band in "RGB"])[..., 0]


def scan():
    return [write("scan.nii", lopsided(SHAPE).astype("u2")), *WARM]


def fusion():
    axes = np.array([[1.2, -0.9, 0], [0.9, 1.2, 0], [0, 0, 2]])
    return [
        *scan(),
        write("pet.nii", lopsided((22, 30, 34)).astype("f4"), axes, (25, -5, 4)),
        *COOL,
    ]


def channels():
    return [*scan(), write("second.nii", lopsided(SHAPE)[::-1].astype("u2")), *COOL]


def segmented():
    return [*scan(), write("seg.nii", balls((22, 26, 30)), 2 * np.eye(3), [0.5] * 3), "--labels"]


def masked():
    return [*scan(), "--mask", write("seg.nii", balls()), "--mask-labels=7", "--mask-out"]


def coloured():
    return [write("rgb.nii", colours())]


def everything():
    return [*fusion(), write("seg.nii", balls()), "--labels", *coloured()]


SCENES = [fusion, channels, segmented, masked, coloured]
# Every style of the scene that has everything, and each other scene in a few.
CASES = [(everything, style) for style in STYLES]
CASES += [(scene, style) for scene in SCENES for style in ("", "--mode=mip", "--mode=iso")]


def assert_alike(picture, expected, decibels):
    assert np.ptp(expected[..., :3]) > 20
    assert psnr(picture, expected) >= decibels


@pytest.mark.parametrize(("scene", "style"), CASES)
def test_bricks_give_the_whole_picture(scene, style, backend):
    words = [*scene(), *VIEW, *style.split(), "--backend", backend]
    whole = render(*words)
    assert_alike(render(*words, "--memory=250K"), whole, 48)
    if backend == "gpu":
        assert_alike(render(*words, "--gpu-memory=250K"), whole, 48)


@pytest.mark.parametrize(("scene", "style"), [*CASES[: len(STYLES)], *((s, "") for s in SCENES)])
def test_ranks_give_the_whole_picture(scene, style):
    words = [*scene(), *VIEW, *style.split(), "--backend=cpu"]
    done = mpirun([3, *words, "-o", "shared.png"])
    assert done.returncode == 0, done.stderr
    assert_alike(read_png("shared.png"), render(*words), 48)


@pytest.mark.parametrize(("scene", "style"), [*CASES, (everything, LIGHTS[0])])
def test_the_gpu_agrees_with_the_cpu(scene, style):
    need_gpu()
    words = [*scene(), *VIEW, *style.split()]
    assert_alike(render(*words, "--backend=gpu"), render(*words, "--backend=cpu"), 45)


@pytest.mark.parametrize("style", ["", "--mode=mip", "--mode=iso", *LIGHTS])
@pytest.mark.parametrize("scene", [fusion, channels, segmented])
def test_the_second_layer_shows_in_every_light(scene, style, backend):
    words = [*scene(), *VIEW, *style.split(), "--backend", backend]
    changed = np.abs(render(*words) - render(*words, "--visible=off")).max(axis=2) > 30
    assert 0.01 < changed.mean() < 0.5


@pytest.mark.parametrize(("unit", "factor"), [("meter", 1e-3), ("micron", 1e3)])
def test_units_are_converted(unit, factor):
    voxels, origin = lopsided((20, 20, 20)).astype("f4"), np.array([8, 6, 2])
    view = [*VIEW, "--backend=cpu"]
    expected = render(*scan(), write("a.nii", voxels, 2 * np.eye(3), origin), *COOL, *view)
    other = write("b.nii", voxels, 2 * factor * np.eye(3), factor * origin, unit)
    assert_alike(render(*scan(), other, *COOL, *view), expected, 50)


def test_layers_that_do_not_overlap_get_a_note():
    far = write("far.nii", lopsided().astype("u1"), origin=(300, 0, 0))
    small = ["--size=16x16", "--backend=cpu", "-o", "a.png"]
    assert "overlap" in run(*scan(), far, *small).stderr
    assert "overlap" not in run(*fusion(), *small).stderr


@pytest.mark.parametrize("style", ["--shade=none", "--mode=mip"])
@pytest.mark.parametrize("out", [False, True])
def test_a_mask_is_like_clearing_the_voxels(out, style, backend):
    """The mask parts two lumps where both are clear, so its edge plays no part."""
    voxels = np.concatenate([lopsided((16, 20, 20))] * 2).astype("f4")
    mask = np.repeat([5, 9], 8)[:, None, None] * np.ones((10, 10), "u1")
    write("mask.nii", mask.astype("u1"), 2 * np.eye(3), [0.5] * 3)
    cleared = voxels * ((np.arange(32) < 16) != out)[:, None, None]
    look = ["--tf=0:black:0,30:black:0,100:white:0.5", *VIEW, style, "--backend", backend]
    flags = ["--mask=mask.nii", "--mask-labels=5", *(["--mask-out"] if out else [])]
    expected = render(write("cleared.nii", cleared.astype("f4")), *look)
    assert_alike(render(write("a.nii", voxels), *flags, *look), expected, 48)


def test_show_is_like_clearing_the_other_labels(backend):
    labels, view = balls(), [*VIEW, "--backend", backend]
    expected = render(write("a.nii", labels * (labels != 7)), "--labels", *view)
    assert_alike(render(write("b.nii", labels), "--show=1,100", *view), expected, 48)


def test_channels_are_like_separate_files(backend):
    volumes = [lopsided().astype("u2"), lopsided()[::-1].astype("u2")]
    np.save("both.npy", np.stack(volumes))
    look, view = ["--range=0,100", "--density=1"], [*VIEW, "--backend", backend]
    words = []
    for volume, color in zip(volumes, ["#ff00ff", "#00ff00"], strict=True):
        np.save(name := f"{color[1:]}.npy", volume)
        words += [name, f"--color={color}", *look]
    together = ["both.npy", "--order=czyx", "--channels=all", "--color=#ff00ff,#00ff00", *look]
    assert_alike(render(*together, *view), render(*words, *view), 54)


def test_a_colour_volume_shows_its_own_colours_and_no_dark_fringe(backend):
    """Clear voxels are black, which filtering without premultiplying would mix in."""
    rgba = np.zeros((12, 12, 12, 4), "u1")
    rgba[3:9, 3:9, 3:9] = [250, 120, 30, 255]
    voxels = rgba.view([(band, "u1") for band in "RGBA"])[..., 0]
    flags = ["--shade=none", "--background=transparent", "--backend", backend]
    picture = render(write("a.nii", voxels), *VIEW, *flags)
    seen = picture[picture[..., 3] > 60]
    assert len(seen) > 200 and np.abs(seen[:, :3] - [250, 120, 30]).max() <= 6


def test_a_map_of_200000_labels_shows_the_one_that_is_asked_for(backend):
    ids = 2**24 + 1 + np.arange(50 * 64 * 64, dtype="u4").reshape(50, 64, 64)
    chosen, view = ids[20, 30, 40], ["--size=32x32", "--zoom=20", "--target=40,30,20"]
    alone = render(write("a.nii", ids * (ids == chosen)), "--labels", *view, "--backend", backend)
    assert_alike(
        render(write("b.nii", ids), f"--show={chosen}", *view, "--backend", backend), alone, 45
    )
