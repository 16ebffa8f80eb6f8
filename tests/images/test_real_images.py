"""The sample DICOM and TIFF files, against what independent readers find in them."""

import csv

import pytest
from harness import SAMPLES, info, render, sample


def expected_rows():
    table = SAMPLES / "expected.tsv"
    rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t") if table.exists() else []
    folders = ("formats/dicom/", "formats/tiff/")
    return [pytest.param(row, id=row["path"]) for row in rows if row["path"].startswith(folders)]


@pytest.mark.parametrize("row", expected_rows())
def test_a_sample_matches_and_renders(row):
    path = sample(row["path"])
    facts = info(path)
    assert facts["dims"] == [int(row[f"n{axis}"]) for axis in "xyz"]
    assert facts["channels"] * facts["frames"] == int(row["frames_or_channels"])
    assert facts["type"] == row["type"]
    assert facts["spacing"] == pytest.approx([float(row[f"spacing_{a}"]) for a in "xyz"], rel=1e-5)
    scale = 1e-6 if row["path"].endswith("rtdose.dcm") else 1  # the table leaves out its scaling
    for figure in ("min", "max", "mean"):
        assert facts[figure] == pytest.approx(scale * float(row[figure]), rel=1e-6)
    assert render(path, "--size", "64x64", "--backend", "cpu")[..., :3].std() > 1
