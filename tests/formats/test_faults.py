"""Samples that are easy to misread, against the figures that their table gives."""

import csv
import re

import numpy as np
import pytest
from harness import SAMPLES, info, run, sample

TABLE = SAMPLES / "faults/expected.tsv"
ROWS = csv.DictReader(TABLE.read_text().splitlines() if TABLE.exists() else [], delimiter="\t")
FIGURES = {
    row["file"]: row for row in ROWS if row["kind"] == "reading" and row["right"].startswith("dims")
}


def measured(*words):
    found = info(*words)
    run("convert", *words, "out.nrrd")
    dims, kind = found["dims"], np.dtype(info("out.nrrd")["type"])
    voxels = np.fromfile("out.nrrd", "u1")[-np.prod(dims) * kind.itemsize :].view(kind)
    return found | {
        "values": [found["min"], found["max"]],
        "slice means": voxels.reshape(dims[2], -1).mean(axis=1).tolist(),
        "frames": [found["frames"]],
        "affine": np.ravel(found["affine"])[:12].tolist(),
    }


@pytest.mark.parametrize("name", FIGURES)
def test_a_sample_gives_its_figures(name):
    row = FIGURES[name]
    found = measured(sample(f"faults/{name}"), *row["flags"].split())
    for figure in row["right"].split(", "):
        key, numbers = figure.rsplit(" ", 1)
        expected = [float(number) for number in re.split(r"x|,|\.\.", numbers)]
        assert found[key] == pytest.approx(expected, rel=1e-4, abs=1e-6), key
