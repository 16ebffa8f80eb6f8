"""Writes small valid DICOM, TIFF, PNG and OME-XML files into FOLDER/ENDING/, for the fuzzers."""

import os
import sys
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "images"))

import dicom_writer as dicom  # noqa: E402
from tiff_writer import imagej, ome, ome_image, write_tiff  # noqa: E402

GREY = np.arange(24, dtype="u2").reshape(4, 2, 3)
COLOUR = np.arange(54, dtype="u1").reshape(2, 3, 3, 3)


def write_dicom_seeds():
    groups = [
        {
            "plane_position": [{"position": (0, 0, z)}],
            "frame_content": [{"time_index": t}],
            "rescaling": [{"slope": z + 1}],
        }
        for z, t in [(0, 1), (0, 2), (1, 1), (5, 1)]
    ]
    for syntax in [dicom.IMPLICIT, dicom.EXPLICIT, dicom.DEFLATED, dicom.BIG_ENDIAN, dicom.RLE]:
        dicom.write_dicom(f"dcm/enhanced{syntax}", GREY, syntax, frame_groups=groups)
        dicom.write_dicom(f"dcm/dose{syntax}", GREY, syntax, grid_offsets=(0, 1, 2, 5))
        dicom.write_dicom(f"dcm/colour{syntax}", COLOUR, syntax, bits_stored=7, icon=[{}, {}])
    dicom.write_dicom("dcm/jpeg", GREY[:2], dicom.JPEG_LOSSLESS)
    dicom.write_dicom("dcm/bits", GREY, preamble=False, bits_allocated=1, pixels=b"abcd")


def write_tiff_seeds():
    stack = imagej(images=4, channels=2, slices=2, unit="um", zunit="nm", spacing=2, cf=0, c0=-5)
    write_tiff("tif/imagej", GREY, description=stack, resolution=(2.0, 3.0))
    write_tiff("tif/running", GREY, description=stack, one_directory=True, order=">")
    write_tiff("tif/shaped", GREY, description='{"shape": [2, 2, 2, 3], "axes": "CZYX"}')
    write_tiff("tif/tiled", COLOUR, tile=16, deflate=True, big=True, planar=True)
    write_tiff("tif/packed", GREY, bits=12)
    write_tiff("tif/ome", GREY, description=ome(ome_image((1, 2, 2, 2, 3))))


def write_ome_seeds():
    uuid = '<UUID FileName="a.tif">urn:uuid:0</UUID>'
    blocks = f'<TiffData IFD="2" FirstC="1" PlaneCount="2">{uuid}</TiffData><TiffData IFD="0"/>'
    sizes = {"PhysicalSizeX": 2, "PhysicalSizeZ": 3, "PhysicalSizeZUnit": "nm"}
    images = [ome_image((1, 2, 2, 2, 3), blocks=blocks), ome_image((2, 1, 2, 2, 3), **sizes)]
    for number, parts in enumerate([images, images[1:], ['<BinaryOnly MetadataFile="a.tif"/>']]):
        Path(f"ome/{number}").write_text(ome(*parts))


def main():
    for ending in ("ome", "png"):
        Path(sys.argv[1], ending).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    write_dicom_seeds()
    write_tiff_seeds()
    write_ome_seeds()
    for name, image in {"grey": GREY[0], "colour": COLOUR[0]}.items():
        Image.fromarray(image).save(f"png/{name}", "PNG")


if __name__ == "__main__":
    main()
