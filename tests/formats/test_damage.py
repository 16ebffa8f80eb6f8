"""Damaged and hostile files get a message that names the file and the cause."""

import bz2
import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from harness import lopsided, run
from volume_writers import FORMS, mrc, nifti, save

VALUES = lopsided((3, 4, 5)).astype("i2")
UNIT = np.eye(4)


def refusal(path):
    message = run("info", path, status=1).stderr
    assert str(path) in message
    return message


def end_of_voxels(content):
    """Leaves out closing text, and in a list of numbers the last, which may lose digits unseen."""
    if b"</AppendedData>" in content:
        return len(content[: content.index(b"\n</AppendedData>")].rstrip(b"="))
    if content.startswith(b"# vtk") or content.endswith(b"\n"):
        return len(content) - 1 - (content.isascii() and len(content.split()[-1]) < 9) * 9
    return len(content)


@pytest.mark.parametrize("name", FORMS)
def test_a_file_cut_anywhere_is_refused(name):
    path = FORMS[name].write(VALUES, UNIT)
    data_file = next((p for p in map(Path, ["v.raw", "v.img", "s2.raw"]) if p.exists()), path)
    content = data_file.read_bytes()
    # What comes last is all that counts with "byte skip: -1".
    end = VALUES.nbytes if name == "nrrd-last" else end_of_voxels(content)
    for length in {*range(0, end, end // 16 + 1), *range(end - 4, end)}:
        save(data_file, content[:length])
        assert data_file.name in refusal(path)


@pytest.mark.parametrize(
    "name", ["nrrd-gzip", "nrrd-bzip2", "metaimage-zlib", "nifti-gz", "vti-big"]
)
def test_a_flipped_bit_in_compressed_data_is_noticed(name):
    path = FORMS[name].write(lopsided().astype("i2"), UNIT)
    content = bytearray(path.read_bytes())
    content[-100] ^= 4
    refusal(save(path, content))


def test_a_cut_in_a_later_frame_is_noticed():
    for name in ("nifti-sform", "nifti-gz"):
        path = FORMS[name].write(np.stack([lopsided().astype("i2")] * 40), UNIT)
        assert "short" in refusal(save(path, path.read_bytes()[:-20]))


@pytest.mark.parametrize(
    "name", ["nrrd-pattern", "nrrd-gziplist", "metaimage-list", "dat-plain", "nifti-pair"]
)
def test_a_missing_data_file_is_named(name):
    path = FORMS[name].write(VALUES, UNIT)
    gone = next(p for p in map(Path, ["v.raw", "v.img", "s2.raw"]) if p.exists())
    gone.unlink()
    message = refusal(path)
    assert "missing" in message and gone.suffix in message


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("nrrd-raw", "5 4 3", "9000 9000 9000", "need 1458000000000 bytes, but it holds 120"),
        ("nrrd-gzip", "5 4 3", "9000 9000 9000", "can hold at most"),
        ("nrrd-ascii", "5 4 3", "9000 9000 9000", "cut short"),
        ("nrrd-ascii", "5 4 3", "5 4 2", "more than the 40 values"),
        ("nrrd-raw", "5 4 3", "5 4 99999999", "limits"),
        ("nrrd-raw", "5 4 3", "5 -4 3", '"sizes"'),
        ("nrrd-raw", "5 4 3", "5 4", "3 whole numbers"),
        ("nrrd-raw", "int16", "block", '"type" is "block"'),
        ("nrrd-raw", "g: raw", "g: zrl", "raw, gzip, bzip2, hex or ascii"),
        ("nrrd-raw", "kinds", "sizes: 3 4 5\nkinds", "twice"),
        ("nrrd-raw", "(0,0,1)", "(0,1,0)", "parallel"),
        ("nrrd-pattern", "s%d", "s%n%s", "pattern"),
        ("nrrd-pattern", " 1 3 1", " 1 2000000000 1", "calls for 3"),
        ("nrrd-pattern", " 1 3 1", " 1 3 0", "step"),
        ("nrrd-gziplist", "s3.raw", "", "names 2 data files"),
        ("metaimage-raw", "DimSize", "DinSize", 'no "DimSize"'),
        ("metaimage-raw", "= Image", "= Tube", "Image"),
        ("dat-plain", "INT16", "UCHAR", "too long"),
        ("vtk-binary", "STRUCTURED_POINTS", "POLYDATA", "Resample To Image"),
        ("vtk-binary", "5 4 3", "5 4 2", "DIMENSIONS"),
        ("vti-ZLib", "2 6 2 5", "2 9000 2 9000", "call for"),
        ("vti-binary", "Int16", "UInt8", "call for"),
        ("vti-binary", "</Piece>", "</Peace>", "mismatched tag"),
        ("npy-c", "<i2", "<U2", "dtype"),
    ],
)
def test_a_wrong_header(name, old, new, cause):
    path = FORMS[name].write(VALUES, UNIT)
    assert cause in refusal(save(path, path.read_bytes().replace(old.encode(), new.encode())))


def test_a_binary_header_that_promises_too_much():
    assert "too short" in refusal(mrc(VALUES, UNIT, w0=40000, w1=40000, w2=40000))
    content = bytearray(nifti(VALUES, UNIT, version=2).read_bytes())
    struct.pack_into("<8q", content, 16, 7, 5, 4, 3, *[1 << 62] * 4)
    assert "limits" in refusal(save("v.nii", content))


def test_data_after_the_voxels_is_noted():
    path = FORMS["nrrd-raw"].write(VALUES, UNIT)
    assert "goes on after" in run("info", save(path, path.read_bytes(), bytes(120))).stderr


@pytest.mark.parametrize(("where", "cause"), [("detached", "too long"), ("last", "limit")])
def test_a_decompression_bomb(where, cause):
    path = FORMS["nrrd-gzip"].write(VALUES, UNIT, where=where)
    save("v.raw", gzip.compress(bytes(1 << 24)) * 600)
    assert cause in refusal(path)


def test_a_header_that_never_ends():
    endless = bz2.compress(b"#" * 99 + b"\n" * (1 << 20)) * 10_000
    assert "limit" in refusal(save("v.nrrd.bz2", bz2.compress(b"NRRD0004\n"), endless))


def test_xml_entities_are_not_expanded():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    document = f'<!DOCTYPE VTKFile [<!ENTITY e0 "1 ">{entities}]>'
    assert "no array" in refusal(
        save("v.vti", document, '<VTKFile type="ImageData">&e12;</VTKFile>')
    )


def test_other_kinds_of_file_are_named():
    np.savez("v.npz", VALUES)
    assert "zip" in refusal("v.npz")
    assert "git lfs pull" in refusal(
        save("v.nii.gz", "version https://git-lfs.github.com/spec/v1\n")
    )
