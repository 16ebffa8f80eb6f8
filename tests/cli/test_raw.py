"""Raw files: types, byte orders, offsets, names and gzip."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from harness import info, lopsided, psnr, render, run

TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"]


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("endian", ["little", "big"])
@pytest.mark.parametrize("packed", [False, True])
def test_every_type_and_byte_order_gives_the_true_values(name, endian, packed, small_volume):
    values = lopsided() - (0 if name.startswith("u") else 50)
    stored = b"hdr" + values.astype(np.dtype(name).newbyteorder(endian)).tobytes()
    path = Path("v.raw.gz" if packed else "v.raw")
    path.write_bytes(gzip.compress(stored) if packed else stored)
    flags = [path, "--dims", "16x12x10", "--type", name, "--endian", endian, "--offset", 3]

    found = info(*flags)
    assert (found["type"], found["min"], found["max"]) == (name, values.min(), values.max())
    assert found["mean"] == pytest.approx(values.mean())
    assert psnr(render(*flags, "--size=48x32"), render(small_volume, "--size=48x32")) > 50


@pytest.mark.parametrize(
    "name",
    [
        "x_16x12x10_uint16.raw",
        "x-16X12X10-16bit.RAW",
        "x_16_12_10_u16.raw",
        "scan2_16_12_10_16bit.raw",
        "2024_01_02 tête16x12x10.ushort.raw",
    ],
)
def test_the_shape_comes_from_the_name(name):
    lopsided().astype("<u2").tofile(name)
    found = info(name)
    assert (found["dims"], found["type"]) == ([16, 12, 10], "uint16")


def test_a_mapped_file_is_never_changed():
    stored = (lopsided() - 50).astype(">i2").tobytes()
    Path("v_16x12x10_int16be.raw").write_bytes(stored)
    assert info("v_16x12x10_int16be.raw")["min"] == -50
    assert Path("v_16x12x10_int16be.raw").read_bytes() == stored


def test_a_guessed_type_is_printed():
    lopsided().astype("<f4").tofile("v_16x12x10.raw")
    assert "--type float32" in run("info", "v_16x12x10.raw").stderr


def test_flags_override_the_name(small_volume):
    found = info(small_volume, "--dims", "8x12x10", "--type", "int16", "--spacing", "1,1,2.5")
    assert (found["dims"], found["type"], found["spacing"]) == ([8, 12, 10], "int16", [1, 1, 2.5])
    assert found["affine"] == [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2.5, 0, 0, 0, 0, 1]
    assert (found["format"], found["channels"], found["frames"]) == ("raw", 1, 1)


def test_several_gzip_members_are_one_stream(small_volume):
    stored = small_volume.read_bytes()
    packed = gzip.compress(stored[:700]) + gzip.compress(stored[700:])
    Path("v_16x12x10_uint8.raw.gz").write_bytes(packed)
    assert info("v_16x12x10_uint8.raw.gz") == info(small_volume)


def test_voxels_may_start_like_gzip():
    Path("v_4x4x4_uint8.raw").write_bytes(b"\x1f\x8b\x08" + bytes(61))
    assert info("v_4x4x4_uint8.raw")["max"] == 0x8B


def test_statistics_leave_out_what_is_not_finite():
    np.array([np.nan, np.inf, -np.inf, 1, 2, 6], "<f4").tofile("v_6x1x1_float32.raw")
    found = info("v_6x1x1_float32.raw")
    assert (found["min"], found["max"], found["mean"]) == (1, 6, 3)


def test_a_gzip_file_cut_anywhere_is_refused(small_volume):
    packed = gzip.compress(small_volume.read_bytes())
    for length in [*range(1, len(packed), 37), *range(len(packed) - 9, len(packed))]:
        Path("v_16x12x10_uint8.raw.gz").write_bytes(packed[:length])
        assert "v_16x12x10" in run("info", "v_16x12x10_uint8.raw.gz", status=1).stderr
