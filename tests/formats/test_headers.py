"""Text headers as people save them, and the files that they name."""

import bz2
import gzip
import re
from pathlib import Path

import numpy as np
import pytest
from harness import info, lopsided, run
from volume_writers import FORMS, packed, save

VALUES = lopsided().astype("i2")
AFFINE = np.diag([0.5, 1.25, 2, 1])
SIDECARS = ["nrrd-detached", "metaimage-detached", "dat-plain"]
TEXTS = [*SIDECARS, "nrrd-ascii", "nrrd-gziplist", "metaimage-list", "vtk-ascii"]

HABITS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "wide": lambda text: text.replace(" ", "   ").replace("\n", " \n"),
    "no-break spaces": lambda text: re.sub("([:=]) ", "\\1\u00a0", text),
    "upper case": str.upper,
    "lower case": str.lower,
    "blank lines": lambda text: text.replace("\n", "\n\n", 3),
    "comments": lambda text: re.sub("\n(?=sizes|DimSize|Format|ORIGIN)", "\n# größe: 3\n", text),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("name", TEXTS)
def test_a_habit_changes_nothing(name, habit):
    path = FORMS[name].write(VALUES, AFFINE)
    clean = info(path)
    found = info(save(path, HABITS[habit](path.read_text())))
    assert found | {"channel_names": [name.lower() for name in found["channel_names"]]} == clean


@pytest.mark.parametrize("name", [*TEXTS, "vti-ascii"])
def test_decimal_commas_are_read_or_named(name):
    path = FORMS[name].write(VALUES, AFFINE)
    clean = info(path)
    save(path, path.read_text().replace("0.5", "0,5").replace("1.25", "1,25"))
    if name.startswith("nrrd"):  # whose vectors have commas of their own
        assert "dots for decimals" in run("info", path, status=1).stderr
    else:
        assert info(path) == clean


def test_decimal_commas_among_the_voxels_are_named():
    for name in ["nrrd-ascii", "vtk-ascii", "vti-ascii"]:
        path = FORMS[name].write(np.full((2, 2, 2), 7.5, "f4"), AFFINE)
        save(path, path.read_text().replace("7.5", "7,5"))
        assert "decimals with a dot" in run("info", path, status=1).stderr


@pytest.mark.parametrize("name", [*TEXTS, "vti-ascii"])
def test_utf16_is_named(name):
    path = FORMS[name].write(VALUES, AFFINE)
    save(path, path.read_text().encode("utf-16"))
    assert "UTF-16" in run("info", path, status=1).stderr


@pytest.mark.parametrize(
    ("written", "on_disk"),
    [
        ("tête 1.raw".encode(), "tête 1.raw"),
        ("tête.raw".encode("latin-1"), "tête.raw"),
        (b"C:\\Users\\Scans\\v.raw", "v.raw"),
        (b"/gone/elsewhere/v.raw", "v.raw"),
        (b"data\\v.raw", "data/v.raw"),
        (b'"100% v.raw"', "100% v.raw"),
        (b"v.raw", "V.RAW"),
    ],
)
@pytest.mark.parametrize("name", SIDECARS)
def test_the_data_file_is_found(name, written, on_disk):
    path = FORMS[name].write(VALUES, AFFINE)
    clean = info(path)
    Path("data").mkdir()
    Path("v.raw").rename(on_disk)
    assert info(save(path, path.read_bytes().replace(b"v.raw", written))) == clean


@pytest.mark.parametrize("name", SIDECARS)
def test_naming_the_raw_file_finds_its_sidecar(name):
    path = FORMS[name].write(VALUES, AFFINE)
    clean = info(path)
    assert info("v.raw") == clean
    renamed = path.rename("Other" + path.suffix.upper())
    assert info("v.raw") == clean
    assert renamed.name in run("info", "v.raw").stderr
    found = info(renamed, "--dims=32x12x10", "--type=uint8")
    assert (found["dims"], found["type"], found["spacing"]) == (
        [32, 12, 10],
        "uint8",
        [0.5, 1.25, 2],
    )


@pytest.mark.parametrize(("ending", "compress"), [(".gz", gzip.compress), (".bz2", bz2.compress)])
@pytest.mark.parametrize("name", ["metaimage-detached", "dat-plain", "nifti-pair"])
def test_the_data_file_may_be_compressed(name, ending, compress):
    path = FORMS[name].write(VALUES, AFFINE)
    clean = info(path)
    (data,) = set(Path().iterdir()) - {path}
    compressed = save(data.name + ending, compress(data.read_bytes()))
    data.unlink()
    save(path, path.read_bytes().replace(data.name.encode(), compressed.name.encode()))
    assert info(path) == clean == info(compressed)


def test_a_negative_offset_in_a_dat_file_is_named():
    path = FORMS["dat-plain"].write(VALUES, AFFINE)
    save(path, path.read_text(), "ByteOffset: -2\n")
    assert "at least -1" in run("info", path, status=1).stderr


def test_a_sidecar_of_another_file_is_left_alone():
    save("w_16x12x10_int16.raw", packed(VALUES))
    FORMS["dat-plain"].write(VALUES, AFFINE).rename("w_16x12x10_int16.dat")
    assert info("w_16x12x10_int16.raw")["spacing"] == [1, 1, 1]


def test_a_dat_file_may_be_bare_voxels():
    assert info(save("w_16x12x10_int16.dat", packed(VALUES)))["max"] == VALUES.max()


@pytest.mark.parametrize("name", ["nrrd-raw", "metaimage-zlib", "nifti-gz", "mrc-big", "vti-raw"])
def test_content_comes_before_the_name(name):
    path = FORMS[name].write(VALUES, AFFINE)
    assert info(path) == info(path.rename("misnamed.npy"))


@pytest.mark.parametrize(
    "own",
    ["orientation = axial", "offset = 1 2 3", "POSITION = HFS", "dimsize = big", "headersize = 9"],
)
@pytest.mark.parametrize("before", [b"ObjectType", b"DimSize"])
def test_a_users_own_metaimage_key_is_not_the_standards(own, before):
    path = FORMS["metaimage-raw"].write(VALUES, AFFINE)
    clean = info(path)
    assert (
        info(save(path, path.read_bytes().replace(before, own.encode() + b"\n" + before))) == clean
    )


def test_a_metaimage_typed_by_hand_may_slip_in_case():
    header = "NDims = 3\nDimSize = 16 12 10\nelementspacing = 1 2 3\norientation = axial\n"
    path = save(
        "v.mha", header, "ElementType = MET_SHORT\nElementDataFile = LOCAL\n", packed(VALUES)
    )
    assert info(path)["spacing"] == [1, 2, 3]
    assert 'ignoring "axial"' in run("info", path).stderr
