"""Raw files with nothing to say what shape they have."""

import gzip
import re

import numpy as np
import pytest
from harness import info, run, sample
from shape_trials import bare_voxels, trial
from volume_writers import packed, save


def clouds(shape=(23, 45, 38)):
    """Smoothed noise from -1 to 1."""
    field = np.random.default_rng(2).normal(size=shape)
    for axis in [0, 1, 2] * 3:
        field = field + np.roll(field, 1, axis) + np.roll(field, -1, axis)
    return field / np.abs(field).max()


@pytest.mark.parametrize("header", [b"", bytes(range(123))])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("kind", "scale", "shift"),
    [
        ("u1", 120, 128),
        ("i1", 100, 0),
        ("u2", 9000, 30000),
        ("i2", 1000, 0),
        ("i4", 1e5, 0),
        ("f4", 1, 0),
        ("f8", 1e-3, 1),
    ],
)
def test_type_order_header_and_dims_are_guessed(kind, scale, shift, order, header):
    assert trial((clouds() * scale + shift).astype(kind), header, order) == "right"


def test_a_compressed_file_is_guessed():
    assert info(save("v.gz", gzip.compress(packed(clouds().astype("f4")))))["dims"] == [38, 45, 23]


def test_the_bytes_give_the_sign_and_the_header_that_a_name_leaves_out():
    found = info(save("v38x45x23.dat", "6bytes", packed((clouds() * 1000).astype("i2"))))
    assert found["type"] == "int16" and found["min"] < 0


@pytest.mark.parametrize(
    "content", [bytes(32**3), np.random.default_rng(3).bytes(32**3)], ids=["blank", "noise"]
)
def test_without_a_clear_winner_each_offer_can_be_pasted(content):
    message = run("info", save("v.raw", content), status=1).stderr
    offers = re.findall(r"^ +(--dims .*)$", message, re.MULTILINE)
    assert "32768 bytes" in message and len(offers) > 1
    for offer in offers:
        assert np.prod(info("v.raw", *offer.split())["dims"]) == 32**3


def test_a_wrong_name_gets_the_right_flags():
    path = save("v_40x45x23_float32.raw", packed(clouds().astype("f4")))
    assert "--dims 38x45x23 --type float32" in run("info", path, status=1).stderr


@pytest.mark.parametrize("name", ["engine_256x256x128_uint8.raw.gz", "lung_ct.mha", "stent.nrrd"])
def test_a_real_volume(name):
    assert trial(bare_voxels(sample(f"volumes/{name}"))) == "right"
