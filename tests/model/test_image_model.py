"""The marcher agrees with an independent model of docs/image-model.md."""

import gzip
import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
from harness import SANITIZED, lopsided, psnr, render, sample
from image_model import Model

pytestmark = pytest.mark.skipif(SANITIZED, reason="the time goes to NumPy, which is not checked")

TF = "--tf=0:#2040ff:0,20:#20c0ff:0,45:#ffa020:0.3,100:#ffffff:0.8"
STYLES = [
    "",
    "--up=y --background=white",
    "--crop=0.1,1,0,0.45,0,1",
    "--clip=0,1,1,50",
    "--filter=cubic",
    "--supersample=2 --size=20x16",
    f"{TF} --shade=none --step=1.7",
    f"{TF} --sampling=point --ambient=0.4 --specular=0.8 --specular-power=5",
    f"{TF} --azimuth=200 --elevation=-30 --ortho --zoom=1.8 --size=24x40",
    f"{TF} --azimuth=80 --fov=70 --zoom=2.5 --up=x",
    f"{TF} --log-scale --range=2,100",
    "--mode=mip",
    "--mode=average --range=0,25",
    "--mode=minip --range=0,60 --crop=0.6,0.8,0.2,0.4,0.2,0.4",
    "--mode=iso",
    "--mode=iso --iso=30 --crop=0,0.7,0,1,0,1",
]


def tilted():
    """Unequal spacing, a turn about two axes, and an origin away from 0."""
    about_z = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])
    about_x = np.array([[1, 0, 0], [0, 0.96, -0.28], [0, 0.28, 0.96]])
    return nibabel.affines.from_matvec(about_z @ about_x @ np.diag([0.8, 1, 1.5]), [-9, 4, 20])


def agreement(voxels, affine, flags, backend):
    nibabel.Nifti1Image(voxels.T, affine).to_filename("v.nii")
    picture = render("v.nii", "--size=40x32", *flags, "--save-scene=s.json", "--backend", backend)
    expected = Model(voxels, affine, json.loads(Path("s.json").read_text())).picture()
    assert expected[..., :3].std() > 15, "the scene shows too little to compare"
    return psnr(picture, expected)


@pytest.mark.parametrize("style", STYLES)
def test_every_style_agrees(style, backend):
    voxels = lopsided((18, 22, 26)).astype("f4")
    assert agreement(voxels, tilted(), style.split(), backend) >= 50


@pytest.mark.parametrize(("kind", "scale", "offset"), [("u1", 2, 0), ("i2", 300, -9000)])
def test_the_default_picture_agrees_for_integers(kind, scale, offset, backend):
    voxels = (lopsided((18, 22, 26)) * scale + offset).astype(kind)
    assert agreement(voxels, np.eye(4), [], backend) >= 50


def test_the_default_picture_of_a_real_volume_agrees(backend):
    packed = sample("volumes/neghip_64x64x64_uint8.raw.gz").read_bytes()
    voxels = np.frombuffer(gzip.decompress(packed), "u1").reshape(64, 64, 64)
    assert agreement(voxels, np.eye(4), [], backend) >= 50
