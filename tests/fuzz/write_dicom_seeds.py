"""Writes small DICOM files with vectors, mosaics, tables and escapes into FOLDER/dcm/."""

import os
import sys
from pathlib import Path

import numpy as np

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("", "images")]

import test_dicom_dimensions as dicom  # noqa: E402

GREY = np.arange(24, dtype="u2").reshape(4, 2, 3)


def main():
    Path(sys.argv[1], "dcm").mkdir(parents=True, exist_ok=True)
    os.chdir(Path(sys.argv[1], "dcm"))
    dicom.write("gated", GREY, TimeSlotVector=[1, 2, 1, 2], SliceVector=[1, 1, 2, 2])
    dicom.write("padded", GREY, extra=[(0x00280120, "US", 20), (0x00280121, "US", 23)])
    lut = dicom.item()
    lut.add_new(0x00283002, "US", [4, 2, 16])
    lut.add_new(0x00283006, "OW", bytes(range(8)))
    dicom.write("lut", GREY, ModalityLUTSequence=[lut])
    csa = dicom.csa_header(NumberOfImagesInMosaic=[4], SliceNormalVector=[1, 0, 0])
    private = dicom.private(0x29, "SIEMENS CSA HEADER", 0x10, (0x10, "OB", csa))
    dicom.write_mosaic("mosaic", GREY, private)
    groups = [
        dicom.at_height(z)
        | dicom.ENHANCED["two dimensions"](0, z)
        | {"SegmentIdentificationSequence": {"ReferencedSegmentNumber": 1 + (z == 0)}}
        for z in (0, 1, 2, 7)
    ]
    text = {"SpecificCharacterSet": ["", "ISO 2022 IR 87"], "SeriesDescription": "CT 頭部"}
    Path(dicom.write_enhanced(GREY, groups, **text)).rename("segments")


if __name__ == "__main__":
    main()
