"""TIFF as microscopes, slide scanners and GIS programs write it. tifffile writes the files, and
where it knows the dialect, it confirms that they are of it."""

import itertools
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import info, run, sample
from image_checks import assert_reads_as, noise, notes, refusal, voxels
from PIL import Image
from tiff_writer import imagej, ome, ome_image

tifffile = pytest.importorskip("tifffile")

SERIES = noise(shape=(2, 3, 4, 9, 11))  # indexed [t, c, z, y, x]
STACK = SERIES[0, 0]


def write(pages, path="a.tif", **options):
    options = {"photometric": "minisblack", "metadata": None} | options
    tifffile.imwrite(path, pages, **options)
    return Path(path)


def spacing(*words):
    """With its unit, as `info` prints it."""
    (line,) = (line for line in run("info", *words).stdout.splitlines() if "spacing" in line)
    return line.split(maxsplit=1)[1]


def assert_holds(series, *words):
    facts = info(*words)
    assert (facts["frames"], facts["channels"]) == series.shape[:2]
    for t, c in {(0, 0), (0, series.shape[1] - 1), (len(series) - 1, series.shape[1] // 2)}:
        assert_reads_as(series[t, c], *words, "--frame", t, "--channel", c)


def private(code, data):
    return [(code, "B", len(data), data, True)]


def patch(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def patch_tag(path, page, code, change):
    with tifffile.TiffFile(path, mode="r+b", is_lsm=False) as file:
        tag = file.pages[page].tags[code]
        tag.overwrite(change(tag.value), dtype="I", erase=False)


# ---- The samples


@pytest.mark.parametrize("name", ["metamorph.stk", "zeiss.lsm", "ome_set_by_uuid_alone"])
def test_a_sample_ramp(name):
    assert_reads_as(np.arange(210).reshape(5, 6, 7), sample(f"faults/{name}"))


def test_the_lsm_sample_has_time_and_spacing():
    path = sample("faults/zeiss.lsm")
    assert (info(path)["frames"], spacing(path)) == (2, "0.2 x 0.2 x 1 µm")
    assert info(path, "--frame", 1)["min"] == 1000


def test_the_sparse_sample():
    path = sample("faults/sparse_tiles.tif")
    assert_reads_as(tifffile.imread(path), path)


def test_the_sample_in_centimetres():
    assert spacing(sample("faults/resolution_in_cm.tif")) == "8.64 x 8.64 x 8.64 µm"


@pytest.mark.parametrize(
    ("name", "dims", "channels"),
    [
        ("imagej_z_as_channels.tif", [56, 48, 24], 1),
        ("imagej_z_as_frames.tif", [56, 48, 24], 1),
        ("shaped_zcyx.tif", [56, 48, 24], 2),
        ("three_slices.tif", [56, 48, 3], 1),
    ],
)
def test_a_mislabelled_sample_names_its_order(name, dims, channels):
    path = sample(f"faults/{name}")
    facts = info(path, "--order", notes(path).split("--order")[1].split()[0].strip("="))
    assert (facts["dims"], facts["channels"]) == (dims, channels)


# ---- Zeiss LSM


def write_lsm(positions, data_type=2, height=None, **options):
    """`positions` is indexed [position, t, c, z, y, x]. A thumbnail follows each page."""
    count, frames, channels, slices, rows, columns = positions.shape
    head = bytearray(512)
    sizes = (columns, height or rows, slices, channels, frames)
    struct.pack_into("<I7i8x3d", head, 0, 0x400494C, 512, *sizes, data_type, 2e-7, 4e-7, 1.5e-6)
    struct.pack_into("<H", head, 88, 6 if frames > 1 else 0)
    struct.pack_into("<i", head, 264, count if count > 1 else 0)
    planar = {"planarconfig": "separate", "metadata": None, "photometric": "minisblack"}
    with tifffile.TiffWriter("a.lsm") as file:
        pages = np.moveaxis(positions, 2, 3).reshape(-1, channels, rows, columns)
        for number, page in enumerate(pages):
            tags = private(34412, bytes(head)) if number == 0 else []
            layout = planar if channels > 1 else {"metadata": None}
            file.write(page.squeeze(), extratags=tags, **layout, **options)
            file.write(np.zeros((3, 12, 12), "u1"), subfiletype=1, **planar)
    return Path("a.lsm")


@pytest.mark.parametrize("channels", [1, 3])
def test_lsm(channels):
    path = write_lsm(SERIES[None, :, :channels])
    assert tifffile.TiffFile(path).is_lsm
    assert_holds(SERIES[:, :channels], path)
    assert spacing(path) == "0.2 x 0.4 x 1.5 µm"


def test_lsm_positions_are_series():
    path = write_lsm(np.stack([SERIES, SERIES[::-1]]))
    assert_holds(SERIES[::-1], path, "--series", 1)
    assert "2 series" in notes(path)


def test_lsm_floats_have_no_sample_format():
    values = noise("f4", (1, 1, 1, 4, 9, 11))
    assert_reads_as(values[0, 0, 0], write_lsm(values.view("u4"), data_type=5))


def test_lsm_of_two_channels_points_to_its_bits():
    path = write_lsm(SERIES[None, :, :2])
    data, entry, bits = path.read_bytes(), struct.pack("<HHI", 258, 3, 2), b"\x10\0\x10\0"
    assert data.count(entry + bits) == 8
    path.write_bytes(data.replace(entry + bits, entry + struct.pack("<I", len(data))) + bits)
    assert_holds(SERIES[:, :2], path)


@pytest.mark.parametrize("series", [SERIES, SERIES // 30000], ids=["grows", "shrinks"])
def test_lsm_gives_sizes_before_compression(series):
    path = write_lsm(series[None], compression="zlib")
    for page in range(0, 16, 2):
        patch_tag(path, page, 279, lambda sizes: [9 * 11 * 2] * 3)
    assert_holds(series, path)


@pytest.mark.parametrize("gap", [0, 2])
def test_lsm_offsets_run_over_at_4_gb(gap):
    path, size = write_lsm(SERIES[None, :1]), 9 * 11 * 2 + gap
    for z, start in enumerate([2**31, 2**32 - size - 10, 2**32 + 2**31, 2**33 + 2**20]):
        offsets = [start + c * size for c in range(3)]
        patch_tag(path, 2 * z, 273, lambda _, offsets=offsets: [at % 2**32 for at in offsets])
        for c, offset in enumerate(offsets):
            patch(path, offset, SERIES[0, c, z].tobytes())
        if os.stat(path).st_blocks > 10000:
            pytest.skip("this file system has no sparse files")
    assert_holds(SERIES[:1], path)


def test_lsm_line_scans_are_refused_by_name():
    assert "Zeiss LSM file of scans along a line" in refusal(write_lsm(SERIES[None], height=1))


# ---- MetaMorph STK


def write_stk(distance=(3, 2), times=(0, 0, 0, 0), **options):
    tags = [(33628, "I", 4, (0, 0, 0, 0), True), (33629, "2I", 4, (1,) * 8, True)]
    path = write(STACK[0], "a.stk", extratags=tags, **options)
    page = tifffile.TiffFile(path, is_stk=False).pages[0]
    data = path.read_bytes() + STACK[1:].tobytes()
    at = len(data)
    data += struct.pack("<5I4s", 1, 4, 1, 2, 3, b"um")
    data += struct.pack("<8I", 3, 1, 4, at, 5, at + 8, 6, at + 16)
    data += b"".join(struct.pack("<6I", *distance, 2451545, time, 2451545, 0) for time in times)
    path.write_bytes(data)
    patch(path, page.tags[33628].offset + 8, struct.pack("<I", at + 24))
    patch(path, page.tags[33629].offset + 8, struct.pack("<I", at + 56))
    return path


def test_stk():
    path = write_stk()
    assert_reads_as(tifffile.imread(path), path)
    assert_reads_as(STACK, path)
    assert spacing(path) == "0.25 x 0.5 x 1.5 µm"


def test_stk_in_time():
    path = write_stk(distance=(0, 1), times=(0, 10, 20, 30))
    assert tifffile.TiffFile(path).series[0].axes == "TYX"
    assert_holds(STACK[:, None, None], path)


def test_compressed_stk_is_refused_by_name():
    assert "MetaMorph STK file whose planes are" in refusal(write_stk(compression="zlib"))


# ---- Other microscopes


def write_fluoview(order, series):
    names = {"Z": b"Z", "T": b"Time", "C": b"Ch"}
    axes = [(b"X", series.shape[4], 0.5), (b"Y", series.shape[3], 0.5)]
    axes += [(names[axis], series.shape["TCZ".index(axis)], -2) for axis in order]
    table = b"".join(
        struct.pack("<16sidd64s", n, size, 0, step, b"\xb5m") for n, size, step in axes
    )
    tags = private(34361, (bytes(284) + table).ljust(1456, b"\0"))
    pages = series.transpose(*("TCZ".index(axis) for axis in order[::-1]), 3, 4)
    return write(pages, extratags=[*tags, (34362, "d", 8, (0,) * 8, True)])


@pytest.mark.parametrize("order", ["ZTC", "CZT"])
def test_fluoview(order):
    path = write_fluoview(order, SERIES)
    assert tifffile.TiffFile(path).series[0].axes.endswith(order[::-1] + "YX")
    assert_holds(SERIES, path)
    assert spacing(path) == "0.5 x 0.5 x 2 µm"


def scanimage(**values):
    values = {"hChannels_channelSave": "[1;2;4]", "hStackManager_stackZStepSize": -5} | values
    return "".join(f"SI.{key.replace('_', '.')} = {value}\n" for key, value in values.items())


def test_scanimage_stack_with_repeats():
    text = scanimage(
        hScan2D_logAverageFactor=5, hStackManager_framesPerSlice=10, hStackManager_numSlices=4
    )
    options = {"software": text, "resolution": (5000, 5000), "resolutionunit": "centimeter"}
    path = write(SERIES.transpose(2, 0, 1, 3, 4), **options)
    assert_holds(SERIES, path)
    assert spacing(path) == "2 x 2 x 5 µm"


@pytest.mark.parametrize(
    "flyback",
    [
        {"hFastZ_discardFlybackFrames": "true", "hFastZ_numDiscardFlybackFrames": 1},
        {"hStackManager_numFramesPerVolume": 4, "hStackManager_numFramesPerVolumeWithFlyback": 5},
    ],
)
@pytest.mark.parametrize("pages", [27, 30, 36])
def test_scanimage_volumes_skip_the_flyback(flyback, pages):
    text = scanimage(hFastZ_enable="true", hStackManager_numSlices=4, **flyback)
    padded = np.pad(SERIES.transpose(0, 2, 1, 3, 4), [(0, 1), (0, 1), (0, 0), (0, 0), (0, 0)])
    assert_holds(SERIES, write(padded.reshape(-1, 9, 11)[:pages], software=text))
    assert ("skipped its last 6 pages" in notes("a.tif")) == (pages == 36)
    write(padded, software=text, description="frameNumberAcquisition = 3\n")
    assert "ScanImage file that starts within a volume" in refusal("a.tif")


def test_old_scanimage_in_time():
    text = "state.acq.numberOfChannelsSave=3\rstate.acq.numberOfZSlices=1\r"
    assert_holds(SERIES[:, :, :1], write(SERIES[:, :, 0], description=text))


def write_micro_manager(places, mark=54773648):
    """tifffile leaves no room for the header, so the first directory moves to the end."""
    pages = np.stack([SERIES[t, c, z] for c, z, t in places])
    path = write(pages, extratags=[(51123, "s", 0, '{"Slice": 0}', False)])
    data = path.read_bytes()
    offsets = [len(data), *(page.offset for page in tifffile.TiffFile(path).pages[1:])]
    data += data[8 : 8 + 2 + 12 * data[8] + 4]
    entries = [struct.pack("<5I", *at, 0, to) for at, to in zip(places, offsets, strict=True)]
    head = struct.pack("<4s3I", data[:4], offsets[0], mark, len(data))
    path.write_bytes(
        head + data[16:] + struct.pack("<II", 3453623, len(places)) + b"".join(entries)
    )
    return path


def test_micro_manager_without_ome_xml():
    places = list(itertools.product(range(3), range(4), range(2)))
    assert_holds(SERIES, write_micro_manager(places))
    assert "Micro-Manager file that" in refusal(write_micro_manager(places[:-1]))
    assert "Micro-Manager NDTiff" in refusal(write_micro_manager(places, mark=483729))


def test_imagej_order():
    description = imagej(images=24, channels=3, slices=4, frames=2, order="zct")
    assert_holds(SERIES, write(SERIES, description=description))


def test_a_shape_of_six_axes_keeps_its_slices():
    tifffile.imwrite(
        "a.tif",
        np.stack([SERIES, SERIES[::-1]]),
        metadata={"axes": "RTCZYX"},
        photometric="minisblack",
    )
    assert_holds(np.concatenate([SERIES, SERIES[::-1]]), "a.tif")


# ---- OME sets


@pytest.mark.parametrize("name", ["", 'FileName="old{}.ome.tif"'])
def test_ome_files_are_found_by_their_uuid(name):
    blocks = "".join(
        f'<TiffData FirstZ="{z}" IFD="0"><UUID {name.format(z)}>urn:uuid:{z}</UUID></TiffData>'
        for z in range(4)
    )
    Path("set").mkdir()
    for z, letter in enumerate("cadb"):
        description = ome(ome_image((1, 1, 4, 9, 11), blocks=blocks), uuid=f"urn:uuid:{z}")
        write(STACK[z], f"set/{letter}.ome.tif", description=description)
    assert_reads_as(STACK, "set")
    assert_reads_as(STACK, "set/d.ome.tif")
    Path("set/b.ome.tif").unlink()
    assert ("old3.ome.tif" if name else "urn:uuid:3") in refusal("set/d.ome.tif")


def test_an_ome_pyramid():
    with tifffile.TiffWriter("a.ome.tif") as file:
        options = {"photometric": "minisblack", "tile": (16, 16)}
        file.write(SERIES, subifds=1, metadata={"axes": "TCZYX"}, **options)
        file.write(SERIES[..., ::2, ::2], subfiletype=1, **options)
    assert_holds(SERIES, "a.ome.tif")


# ---- Slides


def write_slide(pages, **options):
    with tifffile.TiffWriter("a.tif") as file:
        for page in [*pages, *pages[:, ::2, ::2]]:
            file.write(page, metadata=None, tile=(16, 16), **options)
    return "a.tif"


def test_qptiff_pages_are_channels():
    assert_holds(STACK[None, :, None], write_slide(STACK, software="PerkinElmer-QPI"))


def test_svs():
    path = write_slide(STACK[:1], description="Aperio Image Library v1\n11x9|AppMag = 20|MPP = 0.5")
    assert_reads_as(STACK[:1], path)
    assert spacing(path) == "0.5 x 0.5 x 0.5 µm"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Hamamatsu NDPI", {"extratags": [(65420, "I", 1, 1, False)]}),
        ("Leica SCN", {"description": "<scn></scn>"}),
    ],
)
def test_slides_of_several_planes_are_refused_by_name(name, options):
    assert_reads_as(STACK[:1], write_slide(STACK[:1], **options))
    assert name in refusal(write_slide(STACK, **options))


# ---- Tags of the standard


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("fill", [None, 7])
def test_sparse_tiles(compression, fill):
    volume = noise(shape=(2, 16, 32))
    tiles = iter([volume[0, :, :16], None, None, None])
    tags = [(42113, "s", 0, str(fill), False)] if fill else []
    options = {"tile": (16, 16), "compression": compression, "extratags": tags}
    path = write(tiles, shape=volume.shape, dtype="u2", **options)
    volume[0, :, 16:] = volume[1] = fill or 0
    assert_reads_as(volume, path)
    assert "3 absent" in notes(path)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_sparse_strips(compression):
    path = write(STACK, rowsperstrip=4, compression=compression)
    for code in (273, 279):
        patch_tag(path, 1, code, lambda values: [0, *values[1:]])
    expected = STACK.copy()
    expected[1, :4] = 0
    assert_reads_as(expected, path)


@pytest.mark.parametrize(
    "options",
    [{}, {"rowsperstrip": 4}, {"tile": (16, 16)}, {"tile": (3, 16, 16), "compression": "zlib"}],
)
def test_image_depth(options):
    assert_reads_as(STACK, write(STACK, volumetric=True, **options))
    assert tifffile.TiffFile("a.tif").pages[0].imagedepth == 4


def test_image_depth_in_compressed_strips_is_refused_by_name():
    assert "ImageDepth" in refusal(write(STACK, volumetric=True, compression="zlib"))


@pytest.mark.parametrize(
    ("unit", "pixels", "expected"),
    [
        ("centimeter", 20000, "0.5 x 0.5 x 0.5 µm"),
        ("centimeter", 20, "0.5 x 0.5 x 0.5 mm"),
        ("inch", 50800, "0.5 x 0.5 x 0.5 µm"),
        ("centimeter", 28.35, "1 x 1 x 1"),
        ("centimeter", 1, "1 x 1 x 1"),
        ("inch", 300, "1 x 1 x 1"),
        ("inch", 1200, "1 x 1 x 1"),
        ("none", 20000, "1 x 1 x 1"),
    ],
)
def test_resolution(unit, pixels, expected):
    assert spacing(write(STACK, resolution=(pixels, pixels), resolutionunit=unit)) == expected


def test_a_doubtful_resolution_is_noted():
    path = write(STACK, resolution=(50.8, 50.8), resolutionunit="inch")
    assert spacing(path) == "1 x 1 x 1" and "of 500" in notes(path)


def test_a_grey_palette_gives_its_greys():
    greys = noise("u1")
    first, *rest = (Image.fromarray(page).convert("RGB").quantize() for page in greys)
    first.save("a.tif", save_all=True, append_images=rest)
    assert not np.array_equal(first, greys[0])
    assert_reads_as(greys, "a.tif")


def test_a_colour_palette_gives_its_indices():
    path = write(noise("u1"), photometric="palette", colormap=noise(shape=(3, 256)))
    assert_reads_as(noise("u1"), path)
    assert "indices of its palette" in run(path, "--tf=gray", "--size=8x8", "-o", "a.png").stderr


def test_min_is_white_is_noted():
    path = write(STACK, photometric="miniswhite")
    np.testing.assert_array_equal(voxels(path), STACK)
    assert "min-is-white" in notes(path)
