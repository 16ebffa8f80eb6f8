"""Writes a small valid file of each form into FOLDER/ENDING/, for the fuzzers to start from."""

import io
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.io import savemat

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / name) for name in ("", "formats")]

from harness import lopsided  # noqa: E402
from volume_writers import FORMS  # noqa: E402

TARGETS = {"nhdr": "nrrd", "mhd": "mha", "hdr": "nii"}
LABELS = {
    "snap": '1,-3-7\n1 255 0 0 0.5 1 1 "a b"\n',
    "freesurfer": "a*\n# x\n2 a_b 1 2 3 0\n",
    "csv": '"a,b",all\nid,name,color,visible\n7,"a,b",#ff0000,yes\n',
    "niivue": 'b\n{"R": [0], "G": [1], "B": [2], "I": [1], "labels": ["a"]}',
    "xml": 'a\n<LabelTable><Label Key="1" Red="1" Green="0" Blue="0">a</Label></LabelTable>',
}


def main():
    corpus = Path(sys.argv[1]).resolve()
    seeds = {("raw", "lumps"): lopsided().astype("<u2").tobytes()}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, form in FORMS.items():
            path = form.write(np.arange(24, dtype="i2").reshape(2, 3, 4), np.diag([1.0, 2, 3, 1]))
            ending = path.name.split(".")[1]
            seeds[TARGETS.get(ending, ending), name] = path.read_bytes()
    for name, options in {"4": {"format": "4"}, "5": {}, "7": {"do_compression": True}}.items():
        savemat(matlab := io.BytesIO(), {"other": [1, 2], "M": np.eye(4)}, **options)
        seeds["mat", name] = matlab.getvalue()
    seeds["vtk", "arrays"] = (
        b"# vtk DataFile Version 5.1\n\nBINARY\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 1 1\n"
        b"POINT_DATA 2\nCOLOR_SCALARS a%20b 1\nxy\nMETADATA\nCOMPONENT_NAMES\n\n\n"
        b"LOOKUP_TABLE t 1\nrgba\nFIELD f 2\ns 1 1 string\n\xc1x\nm 1 2 bit\n@\n"
    )
    seeds["nrrd", "segments"] = seeds["nrrd", "nrrd-ascii"].replace(
        b"kinds", b"Segment1_Name:=a\nSegment1_Color:=1 0 0\nSegment0_Layer:=1\nkinds"
    )
    seeds |= {("labels", name): text.encode() for name, text in LABELS.items()}
    for (ending, name), content in seeds.items():
        (corpus / ending).mkdir(parents=True, exist_ok=True)
        (corpus / ending / name).write_bytes(content)


if __name__ == "__main__":
    main()
