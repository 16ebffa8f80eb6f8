"""Raw files with nothing to say what shape they have."""

import gzip
import re

import numpy as np
import pytest
from harness import info, run, sample
from shape_trials import bare_voxels, clouds, noisy_and_fine, trial
from volume_writers import packed, save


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


@pytest.mark.parametrize(
    ("shape", "noise"), [((16, 256, 256), 0.03), ((16, 255, 257), 0.01), ((12, 300, 320), 0.05)]
)
def test_noise_invents_no_header_and_hides_none(shape, noise):
    values = noisy_and_fine(clouds((8, 16, 16)).astype("f4"), shape, noise)
    assert trial(values) == "right"
    assert trial(values, bytes(range(64))) != "wrong"


def test_the_noisy_engine():
    engine = bare_voxels(sample("volumes/engine_256x256x128_uint8.raw.gz"))[::4]
    assert trial(noisy_and_fine(engine, (32, 512, 512), 0.008)) == "right"


def test_a_drifting_stack_gets_no_header():
    """Each slice lies a row further on, so slices of one more row would line up better."""
    image = noisy_and_fine(clouds((2, 40, 40)).astype("f4"), (1, 200, 128), 0.01)[0]
    assert trial(np.stack([image[40 - z :][:128] for z in range(32)])) in ("right", "listed")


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


@pytest.mark.parametrize("dims", ["37x45x23", "38x44x23", "38x45x22"])
def test_wrong_dims_invent_no_header(dims):
    path = save("v", packed(clouds().astype("f4")))
    assert "--dims 38x45x23 --type float32" in run("info", path, "--dims", dims, status=1).stderr
