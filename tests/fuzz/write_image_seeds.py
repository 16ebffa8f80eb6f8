"""Writes small TIFF, PNG, BMP, JPEG and OME-XML files into FOLDER/ENDING/, for the fuzzers."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from PIL import Image

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "images")]

import test_tiff_dialects as dialects  # noqa: E402
from tiff_writer import imagej, ome, ome_image, write_tiff  # noqa: E402

GREY = np.arange(24, dtype="u2").reshape(4, 2, 3)
COLOUR = np.arange(54, dtype="u1").reshape(2, 3, 3, 3)


def write_tiff_seeds():
    stack = imagej(images=4, channels=2, slices=2, unit="um", zunit="nm", spacing=2, cf=0, c0=-5)
    write_tiff("tif/imagej", GREY, description=stack, resolution=(2.0, 3.0))
    write_tiff("tif/running", GREY, description=stack, one_directory=True, order=">")
    write_tiff("tif/shaped", GREY, description='{"shape": [2, 2, 2, 3], "axes": "CZYX"}')
    write_tiff("tif/tiled", COLOUR, tile=16, deflate=True, big=True, planar=True)
    write_tiff("tif/packed", GREY, bits=12)
    write_tiff("tif/ome", GREY, description=ome(ome_image((1, 2, 2, 2, 3))))


def write_dialect_seeds():
    small, write = dialects.SERIES[:, :2, :2, :2, :3], dialects.write
    text = dialects.scanimage(hStackManager_numSlices=2, hStackManager_framesPerSlice=1)
    looks = {"LUTs": [np.ones((3, 256), "u1")], "Ranges": (0.0, 1.0), "Labels": [*"abab"]}
    writers = {
        "lsm": lambda: dialects.write_lsm(small[None, :1]),
        "lsm-deflate": lambda: dialects.write_lsm(small[None, :1], compression="zlib"),
        "stk": dialects.write_stk,
        "fluoview": lambda: dialects.write_fluoview("ZTC", small),
        "scanimage": lambda: write(small, software=text),
        "micro-manager": lambda: dialects.write_micro_manager([(0, 0, 0), (1, 0, 0)]),
        "luts": lambda: write(small[0], imagej=True, metadata=looks),
        "depth": lambda: write(GREY, volumetric=True, tile=(2, 16, 16), compression="zlib"),
        "sparse": lambda: write(iter([None, None]), shape=(16, 32), dtype="u1", tile=(16, 16)),
    }
    for name, writer in writers.items():
        shutil.move(writer(), f"tif/{name}")
    Image.fromarray(GREY[0].astype("u1")).convert("RGB").quantize().save("tif/palette", "TIFF")


def write_ome_seeds():
    uuid = '<UUID FileName="a.tif">urn:uuid:0</UUID>'
    blocks = f'<TiffData IFD="2" FirstC="1" PlaneCount="2">{uuid}</TiffData><TiffData IFD="0"/>'
    sizes = {"PhysicalSizeX": 2, "PhysicalSizeZ": 3, "PhysicalSizeZUnit": "nm"}
    blocks += '<Channel Name="a" Color="-256"/><Channel Fluor="b"/>'
    images = [ome_image((1, 2, 2, 2, 3), blocks=blocks), ome_image((2, 1, 2, 2, 3), **sizes)]
    for number, parts in enumerate([images, images[1:], ['<BinaryOnly MetadataFile="a.tif"/>']]):
        Path(f"ome/{number}").write_text(ome(*parts))


def main():
    for ending in ("ome", "png", "bmp", "jpg"):
        Path(sys.argv[1], ending).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    write_tiff_seeds()
    write_dialect_seeds()
    write_ome_seeds()
    for name, image in {"grey": GREY[0], "colour": COLOUR[0]}.items():
        Image.fromarray(image).save(f"png/{name}", "PNG")
        Image.fromarray(image.astype("u1")).save(f"bmp/{name}", "BMP")
        Image.fromarray(image.astype("u1")).save(f"jpg/{name}", "JPEG")


if __name__ == "__main__":
    main()
