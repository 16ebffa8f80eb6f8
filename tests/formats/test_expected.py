"""Real files, against what independent readers find in them."""

import csv

import pytest
from harness import SAMPLES, info, render, sample

TABLE = SAMPLES / "expected.tsv"
ROWS = (
    list(csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t")) if TABLE.exists() else []
)

CORRECTIONS = {
    # This header's CompressedDataSize is 2067 bytes short. The table's reader stops there, and
    # takes the last four slices for zeros. The whole stream passes its checksum, and has this mean.
    "formats/metaimage/frogtissue.mhd": {"mean": 0.384213767},
    # The table has the stored values, before the file's DoseGridScaling of 1e-6.
    "formats/dicom/rtdose.dcm": {"min": 0.795, "max": 1.254, "mean": 1.01327333},
}


@pytest.mark.parametrize("row", ROWS, ids=[row["path"] for row in ROWS])
def test_a_real_file_matches_its_row_and_renders(row):
    row = row | CORRECTIONS.get(row["path"], {})
    path = sample(row["path"])
    found = info(path)
    assert found["dims"] == [int(row[key]) for key in ("nx", "ny", "nz")]
    assert found["type"] == row["type"]
    assert found["channels"] * found["frames"] == int(row["frames_or_channels"])
    spacing = [float(row[f"spacing_{axis}"]) for axis in "xyz"]
    assert found["spacing"] == pytest.approx(spacing, rel=1e-5)
    values = {key: float(row[key]) for key in ("min", "max", "mean")}
    tolerance = 1e-6 * (values["max"] - values["min"])
    assert {key: found[key] for key in values} == pytest.approx(values, rel=1e-6, abs=tolerance)

    picture = render(path, "--size=48x48", "--background=transparent", "--backend=cpu")
    assert picture[..., 3].max() > 0
