"""The commands of the manual's page on layers, so that they cannot go stale."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, lopsided, read_png, run

nibabel, tifffile = pytest.importorskip("nibabel"), pytest.importorskip("tifffile")


def write_study():
    field = lopsided((20, 24, 32))
    labels = np.select([field > 80, field > 50, field > 30, field > 20], [5, 7, 8, 9])
    volumes = {
        "ct": (20 * field - 1000, 1),
        "pet": (field[::2, ::2, ::2] ** 2, 2),
        "seg": (labels, 1),
    }
    for name, (values, spacing) in volumes.items():
        affine = np.diag([spacing] * 3 + [1])
        nibabel.save(nibabel.Nifti1Image(values.T.astype("i2"), affine), f"{name}.nii.gz")
    channels = np.stack([field, field[::-1], field[:, ::-1]], axis=1).astype("u2")
    tifffile.imwrite("cells.tif", channels, imagej=True, metadata={"axes": "ZCYX"})
    Path("organs.csv").write_text("5,liver\n7,rib 1\n8,rib 2\n9,skin\n")


def test_every_command_gives_a_picture():
    write_study()
    commands = re.findall(
        r"^    voxmarch (.*)$", (ROOT / "docs/layers.md").read_text(), re.MULTILINE
    )
    assert commands
    for words in map(shlex.split, commands):
        run(*words, "--size=120x90", "--backend=cpu")
        picture = read_png(words[words.index("-o") + 1])
        assert (picture[..., :3].max(axis=2) > 40).sum() > 20, words
