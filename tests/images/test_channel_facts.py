"""The names, colours and windows of channels, and which pictures are in colour."""

import ctypes
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, SANITIZED, info, render, run, sample
from image_checks import noise
from PIL import Image
from test_tiff_dialects import SERIES, patch, tifffile, write, write_lsm

NONE = pytest.approx([np.nan] * 3, nan_ok=True)


class Channel(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char * 64),
        ("color", ctypes.c_double * 3),
        ("window", ctypes.c_double * 2),
    ]


def channels(path):
    """The names, the colours and the windows that vxm_dataset_channel gives."""
    count = info(path, "--channel=0")["channels"]
    if SANITIZED:
        pytest.skip("Python cannot load a sanitized library")
    library, dataset = ctypes.CDLL(PROGRAM.parent / "libvoxmarch.so"), ctypes.c_void_p()
    library.vxm_dataset_channel.restype = ctypes.POINTER(Channel)
    assert library.vxm_dataset_open(bytes(Path(path)), None, ctypes.byref(dataset), None) == 0
    found = [library.vxm_dataset_channel(dataset, i).contents for i in range(count)]
    facts = [(each.name.decode(), list(each.color), list(each.window)) for each in found]
    library.vxm_dataset_destroy(dataset)
    return [list(column) for column in zip(*facts, strict=True)]


def test_the_imagej_sample():
    _, colors, windows = channels(sample("datasets/time/xyzct-mitosis.tif"))
    assert (colors, windows) == ([[1, 0, 0], [0, 1, 0]], [[1582, 6440], [1614, 15787]])


@pytest.mark.parametrize("order", "<>")
def test_imagej(order):
    ramp, names = np.arange(256, dtype="u1"), ["DAPI", "α-tubulin", "GFP"]
    colors = [[0, 0, 1], [1, 1, 1], [0, 1, 0]]
    luts = [np.outer(color, ramp).astype("u1") for color in colors]
    extra = {"LUTs": luts, "Ranges": (0.0, 9.0, 5.0, 7.0, 1.0, 2.0), "Labels": names * 4}
    options = {"imagej": True, "byteorder": order}
    write(SERIES[0].swapaxes(0, 1), metadata={"axes": "ZCYX"} | extra, **options)
    assert channels("a.tif") == [names, colors, [[0, 9], [5, 7], [1, 2]]]

    extra = {"LUTs": [luts[1]] * 3, "Labels": [f"plane {i}" for i in range(12)]}
    write(SERIES[0].swapaxes(0, 1), metadata={"axes": "ZCYX"} | extra, **options)
    assert channels("a.tif")[:2] == [[""] * 3, [NONE] * 3]


def test_ome():
    described = {"Name": ["DAPI", "A & B", "µ"], "Color": [65535, -16776961, 16711935]}
    write(SERIES, "a.ome.tif", metadata={"axes": "TCZYX", "Channel": described})
    assert channels("a.ome.tif")[:2] == [described["Name"], [[0, 0, 1], [1, 0, 0], [0, 1, 0]]]


def test_lsm():
    path = write_lsm(SERIES[None])
    names = b"".join(struct.pack("<I", 7) + f"Ch{c}-T1\0".encode() for c in range(3))
    block = struct.pack("<6I3I", 36 + len(names), 3, 3, 24, 36, 0, 0xFF, 0xFF00, 0xFF00FF) + names
    end = path.stat().st_size
    patch(
        path, tifffile.TiffFile(path).pages[0].tags[34412].valueoffset + 108, struct.pack("<I", end)
    )
    patch(path, end, block)
    theirs = tifffile.TiffFile(path).lsm_metadata["ChannelColors"]
    colors = [[level / 255 for level in color[:3]] for color in theirs["Colors"]]
    assert channels(path)[:2] == [theirs["ColorNames"], colors]


@pytest.mark.parametrize(
    ("parts", "names"), [(["w1DAPI", "w2488"], ["DAPI", "488"]), (["c01", "c02"], ["ch01", "ch02"])]
)
def test_folders(parts, names):
    Path("a").mkdir()
    for c, part in enumerate(parts):
        for z in range(2):
            write(SERIES[0, c, z], f"a/cells_{part}_z{z}.tif")
    assert channels("a")[0] == names


def two_colours():
    """An orange half and a blue half."""
    volume = np.zeros((8, 16, 16, 3), "u1")
    volume[:, :, :8], volume[:, :, 8:] = (255, 128, 0), (0, 128, 255)
    return volume


def assert_shows_both(path):
    assert info(path)["kind"] == "color"
    red, _, blue, _ = np.moveaxis(render(path, "--size=64x64", "--backend=cpu"), 2, 0)
    assert (red > 2 * blue + 30).sum() > 50 and (blue > 2 * red + 30).sum() > 50


def test_rgb_tiff_is_colour():
    assert_shows_both(write(two_colours(), photometric="rgb"))
    planes = np.moveaxis(two_colours(), 3, 1)
    assert_shows_both(write(planes, photometric="rgb", planarconfig="separate"))
    assert info(write(planes, planarconfig="separate"))["kind"] != "color"


def test_palette_tiff_is_colour():
    colormap = np.zeros((3, 256), "u2")
    colormap[:, :2] = 257 * two_colours()[0, 0, 7:9].T.astype("u2")
    indices = (two_colours()[..., 2] > 0).astype("u1")
    assert_shows_both(write(indices, photometric="palette", colormap=colormap))


@pytest.mark.parametrize(
    ("ending", "mode"),
    [("png", "RGBA"), ("png", "P"), ("bmp", "RGB"), ("jpg", "RGB"), ("tif", "RGB")],
)
def test_slices_are_colour(ending, mode):
    Path("a").mkdir()
    for z, image in enumerate(two_colours()):
        Image.fromarray(image).convert(mode).save(f"a/{z}.{ending}")
    assert_shows_both("a")


def test_grey_png_stored_as_rgb_is_no_colour():
    Path("a").mkdir()
    for z, image in enumerate(noise("u1")):
        Image.fromarray(image).convert("RGB").save(f"a/{z}.png")
    assert info("a")["kind"] == "scalar"


def test_slices_with_unlike_palettes_are_not_miscoloured():
    Path("a").mkdir()
    for z, image in enumerate(noise("u1", (3, 9, 11, 3))):
        Image.fromarray(image).quantize().save(f"a/{z}.tif")
    assert "palette is not that of" in run("a", "-o", "a.png", status=1).stderr
    run("a", "--channel=0", "-o", "a.png")


def test_64_bit_labels_stay_apart():
    ids = np.full((4, 9, 11), 2**60, "i8")
    ids[2:] += 1
    assert info(write(ids, byteorder=">"), "--labels")["labels"] == 2
