"""What the headers of array formats say their voxels are: labels, colours or named channels."""

import numpy as np
import pytest
from harness import info, render, run, sample
from volume_writers import packed, save, vtk

nibabel = pytest.importorskip("nibabel")

NOISE = np.random.default_rng(0).integers(1, 200, (6, 7, 8, 4), dtype="u1")
TABLE = (
    b'<?xml version="1.0"?> <CaretExtension><VolumeInformation><LabelTable><Label Key="2" Red="0" '
    b'Green="1" Blue="0" Alpha="1"><![CDATA[left_lung]]></Label></LabelTable></VolumeInformation>'
    b"</CaretExtension>"
)


def nifti(values, intent=0, name="v.nii.gz", kind=nibabel.Nifti1Image, extensions=()):
    image = kind(values, np.eye(4), dtype=values.dtype)
    image.header["intent_code"] = intent
    image.header.extensions += [nibabel.nifti1.Nifti1Extension(*each) for each in extensions]
    image.to_filename(name)
    return name


@pytest.mark.parametrize(
    ("values", "intent", "kind"),
    [
        (NOISE[..., 0], 0, "scalar"),
        (NOISE[..., 0], 1002, "labels"),
        (NOISE.view([(name, "u1") for name in "RGBA"])[..., 0], 0, "color"),
        (NOISE[..., None, :3].astype("f4"), 2003, "color"),
        (NOISE[..., None, :3].astype("i2"), 1007, "color"),
        (NOISE[..., None, :3].astype("f4"), 1007, "scalar"),
    ],
)
def test_a_nifti_intent(values, intent, kind):
    assert info(nifti(values, intent))["kind"] == kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [("v.nii.gz", "Nifti1Image"), ("v.nii", "Nifti2Image"), ("v.hdr", "Nifti1Pair")],
)
def test_a_nifti_extension_names_and_colours_the_labels(name, kind):
    values = np.ones((8, 8, 8), "u1")
    values[2:6, 2:6, 2:6] = 2
    nifti(values, 0, name, getattr(nibabel, kind), [(6, b"a comment"), (0, TABLE)])
    red, green, blue = render(name, "--show=left lung", "--shade=none", "--size=32x32")[16, 16, :3]
    assert green > 200 and red + blue < 10


def test_a_table_that_cycles_its_colours_gives_only_names():
    rows = [
        f'<Label Key="{key}" Red="{key % 2}" Green="1" Blue="0" Alpha="1">part {key}</Label>'
        for key in range(1, 9)
    ]
    table = f"<CaretExtension><LabelTable>{''.join(rows)}</LabelTable></CaretExtension>"
    values = np.repeat(np.array([1, 3], "u1"), 256).reshape(8, 8, 8)
    nifti(values, 0, "v.nii", nibabel.Nifti1Image, [(0, table.encode())])
    first, third = (
        render("v.nii", f"--show=part {key}", "--shade=none", "--size=32x32")[16, 16, :3]
        for key in (1, 3)
    )
    assert np.abs(first - third).max() > 100


@pytest.mark.parametrize(
    ("axis", "dtype", "kind"),
    [
        ("RGB-color", "float", "color"),
        ("vector", "uchar", "color"),
        ("vector", "float", "scalar"),
        ("list", "uchar", "scalar"),
    ],
)
def test_a_nrrd_kind(axis, dtype, kind):
    header = f"NRRD0004\ntype: {dtype}\ndimension: 4\nsizes: 3 8 7 6\nendian: little\n"
    header += f"kinds: {axis} domain domain domain\nencoding: raw\n\n"
    values = NOISE[..., :3].astype("u1" if dtype == "uchar" else "f4")
    assert info(save("v.nrrd", header, packed(values)))["kind"] == kind


def test_bytes_in_threes_or_fours_are_colours():
    for values, kind in [(NOISE, "color"), (NOISE[..., :2], "scalar"), (NOISE * 1.0, "scalar")]:
        np.save("v.npy", values)
        assert info("v.npy")["kind"] == kind
    np.save("v.npy", NOISE)
    assert info("v.npy", "--order=czyx")["kind"] == "scalar"


def test_vtk_arrays_name_the_channels():
    path = vtk(NOISE[..., 0], np.eye(4))
    save(path, path.read_bytes(), "VECTORS flow unsigned_char\n", packed(NOISE[..., :3]))
    assert info(path)["channel_names"] == ["density", "flow 0", "flow 1", "flow 2"]


@pytest.mark.parametrize("dtype", ["<i8", ">u8"])
def test_ids_past_what_a_double_holds_stay_apart(dtype):
    values = np.zeros((8, 8, 8), dtype)
    values[:, :, :4], values[:, :, 4:] = 2**60, 2**60 + 1
    np.save("v.npy", values)
    halves = [render("v.npy", f"--show={2**60 + i}", "--size=32x32") for i in (0, 1)]
    assert all(half[..., :3].max() > 50 for half in halves)
    assert not np.array_equal(*halves)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("totalseg/example_seg_fast_force_split.nii.gz", "liver"),
        ("slicer/Segmentation.seg.nrrd", "left lung"),
        ("slicer/SegmentationOverlapping.seg.nrrd", "overlapping sphere"),
    ],
)
def test_a_real_header_names_its_labels(name, label):
    path = sample(f"datasets/layers/labels/{name}")
    assert render(path, f"--show={label}", "--size=48x48")[..., :3].max() > 50
    assert label in run(path, f"--show={label[:-1]}x", "-o", "x.png", status=2).stderr
