"""--order relabels any file's axes, --unit names its unit, and no reading flag is dropped."""

import gzip
import itertools
import os
import re
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from harness import info, read_png, run, sample
from images import dicom_writer
from PIL import Image


def numbered(*shape):
    return np.arange(np.prod(shape), dtype="<u2").reshape(shape)


def voxels(*words):
    """What voxmarch reads, indexed [z, y, x]."""
    run("convert", *words, "out.raw")
    facts = info(*words)
    return np.fromfile("out.raw", facts["type"]).reshape(facts["dims"][::-1])


def npy(values):
    np.save("v.npy", values)
    return "v.npy"


def gzipped_big_endian(values):
    Path("v.npy.gz").write_bytes(gzip.compress(Path(npy(values.astype(">u2"))).read_bytes()))
    return "v.npy.gz"


def nifti(values, affine=None):
    nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4) if affine is None else affine), "v.nii")
    return "v.nii"


def tiff(values):
    tifffile.imwrite("v.tif", values, photometric="minisblack", compression="zlib")
    return "v.tif"


def dicom(values):
    dicom_writer.write_series("series", values)
    return "series"


def png_slices(values):
    os.mkdir("slices")
    for z, layer in enumerate(values):
        Image.fromarray(layer).save(f"slices/{z}.png")
    return "slices"


def as_zyx(values, order, channel=0, frame=0):
    chosen = values[tuple({"c": channel, "t": frame}.get(axis, slice(None)) for axis in order)]
    left = [axis for axis in order if axis in "zyx"]
    if "z" not in left:
        chosen, left = chosen[None], ["z", *left]
    return chosen.transpose([left.index(axis) for axis in "zyx"])


@pytest.mark.parametrize("write", [npy, gzipped_big_endian, nifti, tiff, dicom, png_slices])
@pytest.mark.parametrize("memory", ["auto", "0"])
def test_every_order_of_three_axes(write, memory):
    values = numbered(5, 6, 7)
    path = write(values)
    for order in [*map("".join, itertools.permutations("zyx")), "cyx", "yxt", "ycx"]:
        choice = [f"--{name}=2" for name in ("channel", "frame") if "ct"[name == "frame"] in order]
        found = voxels(path, "--order", order, "--memory", memory, *choice)
        assert np.array_equal(found, as_zyx(values, order, 2, 2)), order


@pytest.mark.parametrize("write", [npy, gzipped_big_endian, nifti, tiff])
@pytest.mark.parametrize("order", ["tczyx", "ctzyx", "ztcyx", "tzyxc", "zyxct", "xtycz"])
def test_channels_and_frames_may_lie_anywhere(write, order):
    values = numbered(3, 4, 5, 6, 7)
    words = [write(values), "--order", order.upper(), "--channel=2", "--frame=1"]
    assert np.array_equal(voxels(*words), as_zyx(values, order, 2, 1))
    facts = info(*words)
    assert [facts["channels"], facts["frames"]] == [values.shape[order.index(a)] for a in "ct"]


@pytest.mark.parametrize("order", ["xyz", "yzx", "yxz"])
def test_a_volume_of_many_pieces_is_reordered_on_disk(order):
    values = np.random.default_rng(1).integers(0, 60000, (150, 160, 170), "<u2")
    run("convert", npy(values), "out.raw", "--order", order, "--memory=1M")
    assert Path("out.raw").read_bytes() == as_zyx(values, order).tobytes()


def test_the_colours_of_a_picture_can_be_slices():
    values = numbered(6, 7, 3).astype("u1")
    Image.fromarray(values).save("v.png")
    assert np.array_equal(voxels("v.png", "--order=yxz"), as_zyx(values, "yxz"))
    assert "z-stack" not in run("info", "v.png").stderr


def test_axes_of_one_voxel_may_be_left_out():
    values = numbered(5, 1, 6, 7)
    for order in ("zcyx", "zyx"):
        assert np.array_equal(voxels(npy(values), "--order", order), values[:, 0])


def test_a_spacing_follows_its_axis():
    path = nifti(numbered(5, 6, 7), np.diag([1.0, 2, 3, 1]))
    assert info(path, "--order=xyz")["spacing"] == [3, 2, 1]
    assert info(path, "--order=xyz", "--spacing=4,5,6")["spacing"] == [4, 5, 6]
    assert info(path, "--order=zyx") == info(path)


def test_a_wrong_count_lists_the_axes_of_the_file():
    message = run("info", nifti(numbered(4, 5, 6, 7)), "--order=zyx", status=2).stderr
    assert all(part in message for part in ("v.nii", "3 axes", "t=4 z=5 y=6 x=7")), message


@pytest.mark.parametrize("order", ["zyy", "abc", "z-x"])
def test_other_letters_are_refused(order):
    assert (
        "t, c, z, y and x" in run("info", npy(numbered(5, 6, 7)), "--order", order, status=2).stderr
    )


def suggested(path):
    return re.search(r", give (--order[ =]\w+)", run("info", path).stderr)[1].split()


@pytest.mark.parametrize("axes", ["CYX", "TYX", "TCYX"])
def test_a_likely_stack_gets_a_flag_to_paste(axes):
    values = numbered(9, *([2] if axes == "TCYX" else []), 6, 7)
    tifffile.imwrite("v.tif", values, imagej=True, metadata={"axes": axes})
    flag = suggested("v.tif")
    assert np.array_equal(voxels("v.tif", *flag), values[:, 0] if axes == "TCYX" else values)
    assert "z-stack" not in run("info", "v.tif", *flag).stderr


@pytest.mark.parametrize("frames", [(), (2,)])
def test_likely_channels_at_the_end_get_a_flag_to_paste(frames):
    values = numbered(*frames, 9, 18, 20, 6)
    assert "tzyx," in run("info", npy(values)).stderr
    assert np.array_equal(
        voxels("v.npy", *suggested("v.npy")), values.reshape(-1, 9, 18, 20, 6)[0, ..., 0]
    )


def test_a_true_series_gets_no_such_note():
    assert "--order" not in run("info", nifti(numbered(30, 5, 6, 7))).stderr


@pytest.mark.parametrize(
    ("name", "dims", "channels"),
    [
        ("imagej_z_as_channels.tif", [56, 48, 24], 1),
        ("imagej_z_as_frames.tif", [56, 48, 24], 1),
        ("shaped_zcyx.tif", [56, 48, 24], 2),
        ("three_slices.tif", [56, 48, 3], 1),
        ("zyx6.npy", [28, 24, 24], 6),
    ],
)
def test_mislabelled_samples(name, dims, channels):
    path = sample(f"faults/{name}")
    facts = info(path, *suggested(path))
    assert (facts["dims"], facts["channels"], facts["frames"]) == (dims, channels, 1)


@pytest.mark.parametrize("write", [tiff, dicom, png_slices])
@pytest.mark.parametrize("flag", ["--dims=7x5x6", "--type=int8", "--endian=big", "--offset=4"])
def test_a_layout_flag_with_no_effect_says_so(write, flag):
    assert (
        f"{flag.split('=')[0]} has no effect" in run("info", write(numbered(5, 6, 7)), flag).stderr
    )


def test_a_layout_flag_that_is_heeded_gets_no_note():
    done = run("info", npy(numbered(5, 6, 7)), "--dims=7x5x6")
    assert "no effect" not in done.stderr


@pytest.mark.parametrize(("given", "written"), [("microns", "um"), ("NM", "nm"), ("Å", "angstrom")])
def test_the_unit_overrides_the_header(given, written):
    run("convert", nifti(numbered(5, 6, 7)), "out.nrrd", "--unit", given, "--spacing=1,1,2")
    assert f'space units: "{written}"'.encode() in Path("out.nrrd").read_bytes()
    assert info("out.nrrd")["spacing"] == [1, 1, 2]


def test_an_unknown_unit_is_refused():
    assert "mm" in run("info", npy(numbered(5, 6, 7)), "--unit=mn", status=2).stderr


def test_a_scene_keeps_both():
    flags = ["--order=xzy", "--unit=um", "--scale-bar", "--size=200x150"]
    run(npy(numbered(5, 12, 20)), *flags, "-o", "a.png", "--save-scene", "a.json")
    run("--scene", "a.json", "-o", "b.png")
    assert np.array_equal(read_png("a.png"), read_png("b.png"))
    for left_out in flags[:2]:
        run("v.npy", *(flag for flag in flags if flag != left_out), "-o", "c.png")
        assert not np.array_equal(read_png("a.png"), read_png("c.png"))
