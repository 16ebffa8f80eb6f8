"""Analyze files with SPM's additions, against nibabel."""

import struct
from pathlib import Path

import numpy as np
import pytest
from harness import info, lopsided, run
from volume_writers import save

nibabel = pytest.importorskip("nibabel")
savemat = pytest.importorskip("scipy.io").savemat

OBLIQUE = np.array([[0, 2, 0, -10], [-0.3, 0, 2.4, -20], [0.4, 0, 1.8, 30], [0, 0, 0, 1]])
WHOLE = np.array([[-2, 0, 0, 92], [0, 3, 0, -128], [0, 0, 4, -74], [0, 0, 0, 1]])
VERSIONS = {"4": {"format": "4"}, "5": {}, "7": {"do_compression": True}}
VARIABLES = {
    "mat": {"mat": OBLIQUE},
    "M": {"M": OBLIQUE},
    "both": {"M": WHOLE * 1.0, "other": np.ones((3, 5)), "text": "abc", "mat": OBLIQUE},
    "small type": {"matrix": OBLIQUE, "M": WHOLE.astype("i2")},
}


def analyze(origin=(0, 0, 0)):
    image = nibabel.Spm2AnalyzeImage(lopsided().T.astype("i2"), None)
    image.header.set_zooms((2, 3, 4))
    image.header["origin"][:3] = origin
    image.to_filename("v.hdr")
    return "v.hdr"


def agrees_with_nibabel(path):
    found = np.reshape(info(path)["affine"], (-1, 4))[:3]
    return found == pytest.approx(nibabel.load(path).affine[:3])


@pytest.mark.parametrize("variables", VARIABLES)
@pytest.mark.parametrize("version", VERSIONS)
def test_a_mat_file_places_the_volume(version, variables):
    path = analyze()
    savemat("v.mat", VARIABLES[variables], **VERSIONS[version])
    assert agrees_with_nibabel(path)
    assert "left and right" not in run("info", "v.img").stderr


@pytest.mark.filterwarnings("ignore:More than one affine")
def test_the_first_of_several_matrices_counts():
    path = analyze()
    savemat("v.mat", {"mat": np.stack([OBLIQUE, WHOLE], axis=-1)})
    assert agrees_with_nibabel(path)


def test_a_big_endian_mat_file():
    path = analyze()
    save("v.mat", struct.pack(">5i2s16d", 1000, 4, 4, 0, 2, b"M", *OBLIQUE.T.ravel()))
    assert agrees_with_nibabel(path)
    matrix = struct.pack(
        ">8i2h4s2i16d", 6, 8, 6, 0, 5, 8, 4, 4, 3, 1, b"mat", 9, 128, *OBLIQUE.flat
    )
    save("v.mat", b"MATLAB 5.0".ljust(124), b"\1\0MI", struct.pack(">2i", 14, len(matrix)), matrix)
    assert np.reshape(info(path)["affine"], (-1, 4))[:3, :3] == pytest.approx(OBLIQUE.T[:3, :3])


@pytest.mark.parametrize("origin", [(0, 0, 0), (3, 9, 2), (3, 900, 2)])
def test_the_origin_in_the_header(origin):
    assert agrees_with_nibabel(analyze(origin))


@pytest.mark.parametrize("version", VERSIONS)
def test_another_or_a_damaged_mat_file_is_noted(version):
    path = analyze()
    alone = info(path)
    savemat("v.mat", {"mat": OBLIQUE}, **VERSIONS[version])
    whole = Path("v.mat").read_bytes()
    for content in (b"1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", whole[:30], whole[:-20]):
        save("v.mat", content)
        assert info(path) == alone
        assert "ignoring v.mat" in run("info", path).stderr
