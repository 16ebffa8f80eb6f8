"""One lopsided volume gives one picture, whatever its format and the order of its voxels."""

import itertools

import numpy as np
import pytest
from harness import info, lopsided, psnr, render, run
from volume_writers import FORMS, mrc, nifti, nrrd, packed, save

VALUES = lopsided().astype("i2") - 20
AFFINE = np.array([[1, 0, 0, 5], [0, 1.5, 0, -7], [0, 0, 2, 11], [0, 0, 0, 1.0]])
VIEW = ["--size=48x40", "--azimuth=35", "--elevation=25", "--shade=phong", "--backend=cpu"]
VIEW += ["--range=-20,80", "--tf=0:#0000ff:0,1:#ffff00:0.6"]

ORDERS = list(
    itertools.product(itertools.permutations(range(3)), itertools.product([1, -1], repeat=3))
)


def stored_as(axes, signs):
    """The same voxels in the same places, with the file's axis i along the volume's axes[i]."""
    values = VALUES.T.transpose(axes)[:: signs[0], :: signs[1], :: signs[2]]
    reindex = np.zeros((4, 4))
    reindex[3, 3] = 1
    for new, (old, sign) in enumerate(zip(axes, signs, strict=True)):
        reindex[old, new] = sign
        reindex[old, 3] = 0 if sign > 0 else values.shape[new] - 1
    return np.ascontiguousarray(values.T), AFFINE @ reindex


def affine_of(*words):
    return np.reshape(info(*words)["affine"], (4, 4))


def reference_picture():
    return render(save("r_16x12x10_int16.raw", packed(VALUES)), "--spacing=1,1.5,2", *VIEW)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_and_order_gives_one_picture(name):
    write, keeps = FORMS[name]
    possible = [
        (axes, signs)
        for axes, signs in ORDERS
        if (axes == (0, 1, 2) or keeps in ("all", "permutations"))
        and (signs == (1, 1, 1) or keeps in ("all", "flips"))
    ]
    some = np.random.default_rng(list(name.encode())).permutation(len(possible))[:3]
    reference = reference_picture()
    flags = ["--spacing=1,1.5,2"] if keeps == "nothing" else []
    for index in {0, *some}:
        assert psnr(render(write(*stored_as(*possible[index])), *flags, *VIEW), reference) > 50


def test_the_picture_would_show_a_mirror():
    for axis in range(3):
        assert psnr(render(nrrd(np.flip(VALUES, axis), AFFINE), *VIEW), reference_picture()) < 35


def test_a_quaternion_gives_each_of_the_48_orders():
    for order in ORDERS:
        values, affine = stored_as(*order)
        assert affine_of(nifti(values, affine, form="q")) == pytest.approx(affine, abs=1e-5)


@pytest.mark.parametrize("name", [name for name in FORMS if FORMS[name].keeps == "all"])
def test_an_oblique_matrix_is_kept(name):
    affine = AFFINE.copy()
    affine[:3, :3] = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0] * [1, -1.5, 2]
    assert affine_of(FORMS[name].write(VALUES, affine)) == pytest.approx(affine, abs=1e-5)


def test_the_sform_comes_before_the_qform_unless_it_is_flat():
    sheared = AFFINE.copy()
    sheared[1, 2] = 0.5
    assert affine_of(nifti(VALUES, sheared, form="qs")) == pytest.approx(sheared)
    content = bytearray(nifti(VALUES, AFFINE, form="qs").read_bytes())
    content[280:328] = bytes(48)
    assert affine_of(save("v.nii", content)) == pytest.approx(AFFINE)
    assert "using the qform" in run("info", "v.nii").stderr


def test_analyze_is_radiological_and_says_so():
    values, affine = stored_as((0, 1, 2), (-1, 1, 1))
    path = nifti(values, affine, version=0, form="", pair=True)
    assert psnr(render(path, *VIEW), reference_picture()) > 50
    assert "left and right" in run("info", "v.img").stderr


def test_a_crystal_cell_keeps_its_angles():
    axes = affine_of(mrc(VALUES, AFFINE, w13=80.0, w14=100.0, w15=120.0))[:3, :3].T
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    angles = [np.degrees(np.arccos(axes[i] @ axes[j])) for i, j in [(1, 2), (0, 2), (0, 1)]]
    assert angles == pytest.approx([80, 100, 120])


def test_metaimage_letters_name_the_side_that_an_axis_comes_from():
    header = "NDims = 3\nDimSize = 16 12 10\nElementType = MET_SHORT\nAnatomicalOrientation = ASL\n"
    path = save("v.mha", header, "ElementDataFile = LOCAL\n", packed(VALUES))
    assert affine_of(path)[:3, :3].T.tolist() == [[0, -1, 0], [0, 0, -1], [1, 0, 0]]


@pytest.mark.parametrize(
    ("fields", "spacing"),
    [
        ("spacings: 1 nan 2.5", "1 x 1 x 2.5\n"),
        ("axis mins: 0 0 0\naxis maxs: 32 11 5\ncenters: cell node cell", "2 x 1 x 0.5\n"),
        ('spacings: 500 500 2\nunits: "nm" "nm" "microns"', "500 x 500 x 2000 nm\n"),
    ],
)
def test_a_nrrd_without_directions(fields, spacing):
    header = "NRRD0001\ntype: short\ndimension: 3\nsizes: 16 12 10\nendian: little\nencoding: raw\n"
    assert spacing in run("info", save("v.nrrd", header, fields, "\n\n", packed(VALUES))).stdout
