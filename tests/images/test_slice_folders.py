"""Folders with a TIFF, PNG or raw file for each slice."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from dicom_writer import write_dicom
from harness import info, lopsided, psnr, run
from image_checks import (
    assert_every_cut_is_refused,
    assert_reads_as,
    lopsided_picture,
    noise,
    notes,
    picture,
    refusal,
)
from PIL import Image
from tiff_writer import imagej, write_tiff

VOLUME = noise("u2", (12, 9, 11))


def write_slices(name, volume=VOLUME, first=1):
    """`name` has braces for the slice's number."""
    paths = [Path(name.format(first + z)) for z in range(len(volume))]
    paths[0].parent.mkdir(exist_ok=True)
    for path, image in zip(paths, volume, strict=True):
        if path.suffix.lower() == ".png":
            Image.fromarray(image).save(path, "PNG")
        elif path.suffix.lower() == ".tif":
            write_tiff(path, [image], deflate=True)
        else:
            path.write_bytes(image.tobytes())
    return paths


@pytest.fixture(params=["png", "tif", "raw"])
def ending(request):
    return request.param


@pytest.fixture
def folder(ending):
    return "scan_11x9x12_uint16" if ending == "raw" else "scan"


@pytest.mark.parametrize("name", ["{}", "Schädel 2 z{:03}"])
def test_natural_order(folder, ending, name):
    write_slices(f"{folder}/{name}.{ending.upper()}")
    assert_reads_as(VOLUME, folder)
    assert notes(f"{folder}/") == ""


def test_the_lopsided_volume_gives_the_same_picture(ending):
    write_slices(f"a/slice{{}}_16x12.{ending}", lopsided().astype("u1"))
    assert psnr(picture("a"), lopsided_picture()) > 45


def test_stray_files_are_skipped(folder, ending):
    write_slices(f"{folder}/slice{{}}.{ending}")
    Image.new("L", (3, 3)).save(f"{folder}/preview.png")
    for name in ("notes.txt", f"._slice1.{ending}", "Thumbs.db"):
        Path(folder, name).write_text("stray")
    write_dicom(f"{folder}/scout/1.dcm", VOLUME[:1])
    assert_reads_as(VOLUME, folder)
    assert "named unlike its slices, 1 in all" in notes(folder)


def test_a_slice_of_another_size_is_named(folder, ending):
    write_slices(f"{folder}/{{}}.{ending}")
    write_slices(f"{folder}/{{}}.{ending}", VOLUME[:1, :5], first=7)
    assert f"7.{ending}: it has" in refusal(folder)


@pytest.mark.parametrize("cut", [0, 11])
def test_a_cut_slice_is_named(folder, ending, cut):
    assert_every_cut_is_refused(write_slices(f"{folder}/{{}}.{ending}")[cut], folder, first=0)


def test_no_slice_is_overwritten():
    last = write_slices("a/{}.png")[-1]
    assert "is an input" in run("a", "-o", last, status=1).stderr


def test_a_gap_in_the_numbers_is_named():
    write_slices("a/{}.png")[4].unlink()
    assert "6.png follows 4.png, so slices may be missing" in notes("a")


def test_two_numbers_that_vary_are_named():
    write_slices("a/z{}_c0.png")
    write_slices("a/z{}_c1.png")
    assert "channels or frames may be mixed" in notes("a")


def test_two_runs_of_names_are_series():
    write_slices("a/image{}.png")
    write_slices("a/mask{}.png", VOLUME[:5])
    assert_reads_as(VOLUME, "a")
    assert_reads_as(VOLUME[:5], "a", "--series", 1)


def test_names_without_numbers():
    for letter, path in zip("aBc", write_slices("a/{}.png", VOLUME[:3]), strict=True):
        path.rename(f"a/{letter}.png")
    assert_reads_as(VOLUME[:3], "a")


def test_colour_png_slices_and_a_lone_one():
    volume = noise("u1", (3, 9, 11, 4))
    paths = write_slices("a/{}.png", volume)
    assert_reads_as(volume[..., 3], "a", "--channel", 3)
    assert_reads_as(volume[1:2, ..., 0], paths[1])
    paths[1].write_bytes(volume.tobytes())
    assert "no PNG header" in refusal(paths[1])


@pytest.mark.parametrize("at", [100, -18, -14])
def test_a_flipped_bit_in_a_png_is_noticed(at):
    path = write_slices("a/{}.png")[3]
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    path.write_bytes(data)
    assert "checksum" in refusal("a")


@pytest.mark.parametrize(("side", "inflated"), [(4, 20 << 20), (30000, 16)])
def test_png_bombs(side, inflated):
    header = struct.pack(">IIB4x", side, side, 8)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(bytes(inflated)), b"IEND"]
    framed = [struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks]
    Path("a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert "corrupt" in refusal("a.png")


def test_tiff_slices_keep_their_calibration():
    description = imagej(images=12, unit="mm", spacing=3)
    for z, image in enumerate(VOLUME):
        write_tiff(f"a/{z}.tif", [image], description=description, resolution=(2.0, 2.0))
    assert_reads_as(VOLUME, "a")
    assert info("a")["spacing"] == [0.5, 0.5, 3]


def test_tiff_stacks_are_frames():
    for t in range(3):
        write_tiff(f"a/t{t}.tif", VOLUME[4 * t : 4 * t + 4])
    assert info("a")["frames"] == 3
    assert_reads_as(VOLUME[8:], "a", "--frame", 2)


def test_a_folder_of_nothing():
    Path("a").mkdir()
    assert "holds no DICOM files and no TIFF" in refusal("a")
    np.save("a/volume.npy", VOLUME)
    assert "name a file" in refusal("a")
