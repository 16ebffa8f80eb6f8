"""Legacy VTK files as VTK writes them, and in the other layouts that it reads."""

import struct

import numpy as np
import pytest
from harness import info, run
from volume_writers import packed, save, words

VALUES = np.arange(24).reshape(2, 3, 4) * 11
MASK = VALUES % 3 == 0
GRID = "DATASET STRUCTURED_POINTS\nDIMENSIONS 4 3 2\nSPACING 0.5 2 3\nORIGIN 1 2 3\n"
FORMS = pytest.mark.parametrize("form", ["ASCII", "BINARY"])


def legacy(form, *parts):
    return save("v.vtk", f"# vtk DataFile Version 5.1\nvtk output\n{form}\n", GRID, *parts)


def listed(form, values, kind="i2"):
    return (words(values).encode() if form == "ASCII" else packed(values.astype(kind), ">")) + b"\n"


def channels(path):
    def channel(index):
        run("convert", path, "out.raw", "--channel", index)
        return np.fromfile("out.raw", info(path, "--channel", index)["type"]).tolist()

    return [channel(index) for index in range(info(path)["channels"])]


def flat(*arrays):
    return [np.ravel(array).tolist() for array in arrays]


@pytest.mark.parametrize("blank", [" ", "\n", "\r\n\r\n", " \t"])
@pytest.mark.parametrize("count", ["", "1"])
def test_lines_may_break_anywhere(blank, count):
    body = (
        f"ASCII {GRID} POINT_DATA 24 SCALARS v int {count} LOOKUP_TABLE own {words(VALUES)} "
        f"LOOKUP_TABLE own 1 0 0 0 1 FIELD more 1 w 1 24 float {words(-VALUES)}"
    )
    path = save("v.vtk", "# vtk DataFile Version 2.0\n\n", blank.join(body.split()))
    assert channels(path) == flat(VALUES, -VALUES)
    assert info(path)["spacing"] == [0.5, 2, 3]


def test_a_keyword_may_lie_across_the_end_of_a_buffer():
    for padding in range(65380, 65410, 3):
        head = "POINT_DATA 24", " " * padding, "SCALARS v short\nLOOKUP_TABLE default\n"
        assert info(legacy("BINARY", *head, listed("BINARY", VALUES)))["max"] == VALUES.max()


@FORMS
def test_colour_scalars_are_bytes(form):
    colours = np.stack([VALUES, 255 - VALUES], axis=-1)
    text = " ".join(f"{value / 255:g}" for value in colours.ravel())
    data = text if form == "ASCII" else packed(colours.astype("u1"))
    path = legacy(form, "POINT_DATA 24\nCOLOR_SCALARS v 2\n", data)
    assert info(path)["type"] == "uint8"
    assert channels(path) == flat(VALUES, 255 - VALUES)


def test_a_colour_past_1_is_named():
    path = legacy("ASCII", "POINT_DATA 24\nCOLOR_SCALARS v 1\n", words(VALUES))
    assert "from 0 to 1" in run("info", path, status=1).stderr


def test_a_negative_char_may_be_written_unsigned():
    path = legacy("ASCII", "POINT_DATA 24\nSCALARS v char\nLOOKUP_TABLE default\n", words(VALUES))
    assert channels(path) == flat(VALUES.astype("i1"))


@FORMS
def test_bits_are_read_and_other_arrays_are_passed_over(form):
    texts = [b"", b"SCALARS", b"#x" * 40] * 8
    lengths = [
        struct.pack(">H", 0x8000 | len(t)) if len(t) > 63 else bytes([0xC0 | len(t)]) for t in texts
    ]
    strings = b"".join(
        text + b"\n" if form == "ASCII" else length + text
        for length, text in zip(lengths, texts, strict=True)
    )
    bits = words(MASK * 1) if form == "ASCII" else np.packbits(MASK).tobytes()
    path = legacy(
        form,
        *("POINT_DATA 24\nSCALARS my%20mask bit\nLOOKUP_TABLE default\n", bits),
        *("\nPEDIGREE_IDS names string\n", strings, "\nFIELD FieldData 5\n"),
        *("any 1 24 variant\n", "6 1\n13 \n" * 12, "NULL_ARRAY\nnone 1 0 double\n\n"),
        *("#2 2 24 short\n", listed(form, np.stack([VALUES, -VALUES], axis=-1))),
        "\nMETADATA\nCOMPONENT_NAMES\n\nsecond\nINFORMATION 1\nNAME A LOCATION b\nDATA c\n\n",
        *("ids 1 24 vtkIdType\n", listed(form, VALUES + 1, "i4")),
    )
    assert channels(path) == flat(MASK, VALUES, -VALUES, VALUES + 1)
    assert "my mask is 0, #2 is 1 to 2, ids is 3" in run("info", path).stderr


@FORMS
def test_the_points_scalars_come_before_the_cells(form):
    cells = np.arange(6)
    path = legacy(
        form,
        *("CELL_DATA 6\nSCALARS c short\nLOOKUP_TABLE default\n", listed(form, cells)),
        *("POINT_DATA 24\nSCALARS p short\nLOOKUP_TABLE default\n", listed(form, VALUES)),
    )
    assert channels(path) == flat(VALUES, cells)
    assert info(path, "--channel=1")["dims"] == [3, 2, 1]


@FORMS
def test_every_type_as_vtk_writes_it(form):
    core = pytest.importorskip("vtkmodules.vtkCommonCore")
    image = pytest.importorskip("vtkmodules.vtkCommonDataModel").vtkImageData()
    image.SetDimensions(4, 3, 2)
    integers = "Char Short Int Long LongLong".split()
    kinds = [*(f"Unsigned{k}" for k in integers), *integers, "SignedChar", "IdType", "Float"]
    expected = []
    for kind in [*kinds, "Double", "String", "Variant", "Bit"]:
        array = getattr(core, f"vtk{kind}Array")()
        array.SetName(f"a {kind}")
        array.SetComponentName(0, "")
        array.SetNumberOfTuples(24)
        values = MASK * 1 if kind == "Bit" else VALUES if "Unsigned" in kind else VALUES - 128
        for index, value in enumerate(values.ravel().tolist()):
            if kind in ("String", "Variant"):
                array.SetValue(index, "a b" * index)
            else:
                array.SetTuple1(index, value)
        expected += [] if kind in ("String", "Variant") else flat(values)
        image.GetPointData().AddArray(array)
    image.GetPointData().SetActiveScalars("a UnsignedChar")
    writer = pytest.importorskip("vtkmodules.vtkIOLegacy").vtkStructuredPointsWriter()
    writer.SetInputData(image)
    writer.SetFileType(1 if form == "ASCII" else 2)
    writer.SetFileName("v.vtk")
    writer.Write()
    assert channels("v.vtk") == expected
