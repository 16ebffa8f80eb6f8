"""TIFF: page layouts, sample formats, ImageJ, OME and damaged files."""

import itertools
import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tiff_writer as tiff
from harness import info, lopsided, psnr, run
from image_checks import (
    assert_every_cut_is_refused,
    assert_reads_as,
    lopsided_picture,
    noise,
    notes,
    picture,
    refusal,
    voxels,
)
from PIL import Image
from tiff_writer import imagej, ome, ome_image, write_tiff

LAYOUTS = [
    {},
    {"order": ">", "strip_rows": 100},
    {"big": True, "deflate": True},
    {"big": True, "order": ">", "tile": 16},
    {"planar": True, "tile": 16, "deflate": True},
    {"planar": True},
]
SERIES = noise(shape=(2, 3, 4, 9, 11))  # indexed [t, c, z, y, x]


def pages_in_order(order, series=SERIES):
    """`order` names the fastest axis first."""
    axes = ["TCZ".index(axis) for axis in order[::-1]]
    return series.transpose(*axes, 3, 4).reshape(-1, *series.shape[3:])


def assert_holds_the_series(path):
    facts = info(path)
    assert (facts["channels"], facts["frames"]) == (3, 2)
    assert_reads_as(SERIES[1, 2], path, "--frame", 1, "--channel", 2)
    assert_reads_as(SERIES[0, 1], path, "--channel", 1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    volume = noise("u2", (3, 21, 37, 3))
    assert_reads_as(volume[..., 0], write_tiff("grey.TIF", volume[..., 0], **layout))
    assert_reads_as(volume[..., 2], write_tiff("no ending", volume, **layout), "--channel", 2)
    assert notes("grey.TIF") == ""


@pytest.mark.parametrize("kind", ["u1", "i1", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_types(kind):
    assert_reads_as(noise(kind).astype("f8"), write_tiff("a.tif", noise(kind), order=">"))


@pytest.mark.parametrize(
    ("bits", "kind"), [(1, "u1"), (4, "u1"), (12, "u2"), (12, "i2"), (24, "u4")]
)
def test_packed_samples(bits, kind):
    volume = noise(kind) >> 8 * np.dtype(kind).itemsize - bits
    assert_reads_as(volume, write_tiff("a.tif", volume, bits=bits, order=">"))


@pytest.mark.parametrize("compression", ["tiff_lzw", "packbits", "tiff_adobe_deflate", "jpeg"])
def test_compressions(compression):
    volume = np.repeat(2 * lopsided()[..., None], 3, axis=3).astype("u1")
    first, *rest = (Image.fromarray(page) for page in volume)
    first.save("a.tif", save_all=True, append_images=rest, compression=compression)
    error = np.abs(voxels("a.tif").astype(int) - volume[..., 0]).max()
    assert error <= (20 if compression == "jpeg" else 0)


def test_every_orientation_gives_one_picture():
    upright, reference = lopsided().astype("u1"), lopsided_picture()
    for code, (dy, dx) in enumerate([(1, 1), (1, -1), (-1, -1), (-1, 1)] * 2, start=1):
        flipped = upright[:, ::dy, ::dx]
        pages = flipped.transpose(0, 2, 1) if code > 4 else flipped
        write_tiff("a.tif", pages, tags={0: {tiff.ORIENTATION: code}})
        assert psnr(picture("a.tif"), reference) > 45, code


def test_a_plain_stack_has_one_series():
    Image.new("L", (4, 3)).save("plain.tif")
    assert "leave out --series" in run("info", "plain.tif", "--series=1", status=1).stderr


def test_thumbnails_and_odd_pages_are_skipped():
    pages = [noise()[0, :3, :3], *noise(), noise()[0, :5]]
    write_tiff("a.tif", pages, tags={0: {tiff.SUBFILE_TYPE: 1}})
    assert_reads_as(noise(), "a.tif")
    assert "1 of 6" in notes("a.tif")


def test_a_printer_resolution_gives_only_the_proportions():
    assert info(write_tiff("a.tif", noise(), resolution=(300.0, 150.0)))["spacing"] == [1, 2, 1]


@pytest.mark.parametrize("one_directory", [False, True])
def test_imagej_hyperstack(one_directory):
    description = imagej(images=24, channels=3, slices=4, frames=2, hyperstack="true")
    pages = pages_in_order("CZT")
    assert_holds_the_series(
        write_tiff("a.tif", pages, order=">", description=description, one_directory=one_directory)
    )


def test_imagej_colour_stack_with_one_directory():
    volume = noise("u1", (4, 9, 11, 3))
    write_tiff("a.tif", volume, description=imagej(images=4), one_directory=True)
    assert_reads_as(volume[..., 1], "a.tif", "--channel", 1)


@pytest.mark.parametrize(
    "lines",
    [
        "unit=micron\nspacing=1.5",
        "unit=\\u00B5m\r\n Spacing = 1,5 \r\n",
        "unit=um\nzunit=nm\nspacing=-1500",
    ],
)
def test_imagej_spacing_and_unit(lines):
    write_tiff("a.tif", noise(), description=imagej(images=4) + lines, resolution=(4.0, 2.0))
    assert "0.25 x 0.5 x 1.5 µm" in run("info", "a.tif").stdout


def test_imagej_signed_values():
    write_tiff("a.tif", noise(), description=imagej(images=4, cf=0, c0=-32768.0, c1=1.0))
    assert info("a.tif")["min"] == int(noise().min()) - 32768


def test_a_stale_imagej_description_hides_no_page():
    assert_reads_as(noise(), write_tiff("a.tif", noise(), description=imagej(images=2)))
    assert "tells of 2 planes" in notes("a.tif")


@pytest.mark.parametrize(("axes", "order"), [("TCZYX", "ZCT"), ("CZTYX", "TZC"), (None, "ZTC")])
def test_the_shape_that_tifffile_records(axes, order):
    shape = [SERIES.shape["TCZ".index(axis)] for axis in order[::-1]] + [9, 11]
    description = json.dumps({"shape": shape, "axes": axes})
    assert_holds_the_series(write_tiff("a.tif", pages_in_order(order), description=description))


@pytest.mark.parametrize("order", map("".join, itertools.permutations("ZCT")))
def test_ome_dimension_orders(order):
    description = ome(ome_image(SERIES.shape, f"XY{order}"))
    assert_holds_the_series(write_tiff("a.tif", pages_in_order(order), description=description))


def test_ome_pages_out_of_order_in_a_renamed_file():
    uuid = '<UUID FileName="old name.ome.tif">urn:uuid:0</UUID>'
    blocks = "".join(f'<TiffData IFD="{3 - z}" FirstZ="{z}">{uuid}</TiffData>' for z in range(4))
    write_tiff("a.tif", noise(), description=ome(ome_image((1, 1, 4, 9, 11), blocks=blocks)))
    assert_reads_as(noise()[::-1], "a.tif")


def test_ome_colour_samples_count_as_channels():
    volume = noise("u1", (8, 9, 11, 3))
    write_tiff("a.tif", volume, description=ome(ome_image((1, 6, 4, 9, 11))))
    assert info("a.tif")["channels"] == 6
    assert_reads_as(volume[4:, ..., 1], "a.tif", "--channel", 4)


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_ome_spacing_and_unit(encoding):
    sizes = {"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": "0,5"}
    image = ome_image((1, 1, 4, 9, 11), **sizes, PhysicalSizeZ=2, PhysicalSizeZUnit="µm")
    write_tiff("a.tif", noise(), description=ome(image).encode(encoding))
    assert "250 x 500 x 2000 nm" in run("info", "a.tif").stdout


def test_ome_images_are_series():
    second = noise("u1", (2, 5, 6))
    images = [
        ome_image((1, 1, 4, 9, 11), blocks='<TiffData PlaneCount="4"/>'),
        ome_image((1, 1, 2, 5, 6), blocks='<TiffData IFD="4" PlaneCount="2"/>', name="well B"),
    ]
    write_tiff("a.tif", [*noise(), *second], description=ome(*images))
    assert_reads_as(noise(), "a.tif")
    assert_reads_as(second, "a.tif", "--series", 1)
    assert '--series 1: 6x5x2, "well B"' in notes("a.tif")


@pytest.mark.parametrize("companion", [False, True])
def test_ome_in_several_files(companion):
    places = list(itertools.product(range(2), range(3)))
    blocks = "".join(
        f'<TiffData FirstT="{t}" FirstC="{c}" PlaneCount="4">'
        f'<UUID FileName="t{t}_c{c}.ome.tif">urn:uuid:{t}{c}</UUID></TiffData>'
        for t, c in places
    )
    image = ome_image(SERIES.shape, blocks=blocks)
    for t, c in places:
        part = '<BinaryOnly MetadataFile="set.companion.ome"/>' if companion else image
        description = ome(part, uuid=f"urn:uuid:{t}{c}")
        write_tiff(f"set/t{t}_c{c}.ome.tif", SERIES[t, c], description=description)
    Path("set/set.companion.ome").write_text(ome(image))
    assert_holds_the_series("set/t1_c0.ome.tif")
    assert_holds_the_series("set")
    Path("set/t0_c1.ome.tif").unlink()
    assert "t0_c1.ome.tif: cannot open" in refusal("set/t0_c0.ome.tif", "--channel", 1)


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        (imagej(images=5), "promises 5 planes"),
        (imagej(images="many"), "not a number"),
        (imagej(slices=1e12), "past the limits"),
        (ome(ome_image((1, 1, 5, 9, 11))), "no page holds slice 4"),
        (ome(ome_image((1, 1, -4, 9, 11))), 'SizeZ="-4"'),
        (ome(ome_image((1, 1, 4, 9, 11), "XYZZT")), "DimensionOrder"),
        (ome(ome_image((1, 1, 4, 9, 11)))[:-9], "malformed"),
        (ome(), "no image"),
        ('<!DOCTYPE OME [<!ENTITY a "b">]><OME>&a;</OME>', "DOCTYPE"),
    ],
)
def test_a_wrong_description_is_explained(description, cause):
    assert cause in refusal(write_tiff("a.tif", noise(), description=description))


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({tiff.WIDTH: 40000, tiff.HEIGHT: 40000, 278: 20000}, "cut short"),
        ({tiff.WIDTH: 12}, "cut short"),
        ({tiff.HEIGHT: 14}, "cut short"),
        ({tiff.WIDTH: 2**21, tiff.COMPRESSION: 8}, "past the limits"),
        ({tiff.COMPRESSION: 8}, "corrupt"),
        ({tiff.COMPRESSION: 33003}, "compression, number 33003"),
        ({339: 6}, "SampleFormat 6"),
    ],
)
def test_wrong_tags_are_explained(tags, cause):
    message = refusal(write_tiff("a.tif", noise()[:1], tags={0: tags}))
    assert cause in message and len(message.splitlines()) == 1


def test_directories_in_a_loop():
    data = write_tiff("a.tif", noise()).read_bytes()
    Path("a.tif").write_bytes(data[:-4] + struct.pack("4s", data[4:8]))
    assert "corrupt" in refusal("a.tif")


@pytest.mark.parametrize(
    "layout", [*LAYOUTS[:4], {"one_directory": True, "description": imagej(images=4)}]
)
def test_every_cut_is_refused(layout):
    assert_every_cut_is_refused(write_tiff("cut.tif", noise(), **layout), cuts=40)
