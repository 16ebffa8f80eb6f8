"""Writes small TIFF files, in layouts that Pillow cannot write."""

import struct
import zlib
from pathlib import Path

import numpy as np

WIDTH, HEIGHT, BITS, COMPRESSION, ORIENTATION, SUBFILE_TYPE = 256, 257, 258, 259, 274, 254


def blocks_of(page, tile, strip_rows, planar):
    for plane in np.split(page, page.shape[2], axis=2) if planar else [page]:
        for y in range(0, page.shape[0], tile or strip_rows):
            if not tile:
                yield plane[y : y + strip_rows]
            for x in range(0, page.shape[1], tile) if tile else []:
                part = plane[y : y + tile, x : x + tile]
                yield np.pad(part, [(0, tile - part.shape[0]), (0, tile - part.shape[1]), (0, 0)])


def block_bytes(block, order, bits):
    if bits == 8 * block.itemsize:
        return block.astype(block.dtype.newbyteorder(order)).tobytes()
    digits = block.reshape(len(block), -1, 1).astype(int) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(block), -1), axis=1).tobytes()


def append_directory(data, fields, order, big):
    """Returns where the directory starts. Its link to the next is its last bytes."""
    word, entries = "Q" if big else "I", b""
    for tag, value in sorted(fields.items()):
        if isinstance(value, str | bytes):
            packed = (value.encode() if isinstance(value, str) else value) + b"\0"
            kind, count = 2, len(packed)
        elif isinstance(value, float):
            kind, count, packed = 5, 1, struct.pack(f"{order}II", round(value * 1e6), 10**6)
        else:
            kind, count = 4, np.size(value)
            packed = np.asarray(value, f"{order}u4").tobytes()
        if len(packed) > struct.calcsize(word):
            data += bytes(len(data) % 2) + packed
            packed = struct.pack(order + word, len(data) - len(packed))
        entries += struct.pack(f"{order}HH{word}{struct.calcsize(word)}s", tag, kind, count, packed)
    data += bytes(len(data) % 2)
    start = len(data)
    data += struct.pack(order + ("Q" if big else "H"), len(fields)) + entries
    data += struct.pack(order + word, 0)
    return start


def write_tiff(
    path,
    pages,
    *,
    order="<",
    big=False,
    tile=None,
    strip_rows=5,
    planar=False,
    deflate=False,
    bits=None,
    description=None,
    resolution=None,
    one_directory=False,
    tags=None,
):
    """Pages are indexed [y, x] or [y, x, sample]. `tags` maps a page's number to its extra tags."""
    word = order + ("Q" if big else "I")
    data = bytearray(b"II" if order == "<" else b"MM")
    data += struct.pack(f"{order}HHHQ", 43, 8, 0, 0) if big else struct.pack(f"{order}HI", 42, 0)
    for number, page in enumerate(map(np.atleast_3d, pages)):
        link, offsets, sizes = len(data) - struct.calcsize(word), [], []
        height, width, samples = page.shape
        for block in blocks_of(page, tile, strip_rows, planar):
            packed = block_bytes(block, order, bits or 8 * page.itemsize)
            offsets.append(len(data))
            data += zlib.compress(packed) if deflate else packed
            sizes.append(len(data) - offsets[-1])
        if one_directory:
            data += block_bytes(np.asarray(pages[1:]), order, 8 * page.itemsize)
        fields = {
            WIDTH: width,
            HEIGHT: height,
            BITS: [bits or 8 * page.itemsize] * samples,
            COMPRESSION: 8 if deflate else 1,
            262: 2 if samples == 3 else 1,
            277: samples,
            284: 2 if planar else 1,
            339: ["uif".index(page.dtype.kind) + 1] * samples,
        }
        fields |= {322: tile, 323: tile, 324: offsets, 325: sizes} if tile else {}
        fields |= {} if tile else {273: offsets, 278: strip_rows, 279: sizes}
        fields |= {270: description} if description and number == 0 else {}
        fields |= {282: resolution[0], 283: resolution[1]} if resolution else {}
        start = append_directory(data, fields | (tags or {}).get(number, {}), order, big)
        struct.pack_into(word, data, link, start)
        if one_directory:
            break
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(data)
    return Path(path)


def imagej(**values):
    return "ImageJ=1.54f\n" + "".join(f"{key}={value}\n" for key, value in values.items())


def ome_image(shape, order="XYZCT", blocks="<TiffData/>", name="", **more):
    """`shape` is that of an array indexed [t, c, z, y, x]."""
    sizes = {f"Size{axis}": size for axis, size in zip("TCZYX", shape, strict=True)}
    attributes = " ".join(f'{key}="{value}"' for key, value in (sizes | more).items())
    pixels = f'<Pixels DimensionOrder="{order}" {attributes}>{blocks}</Pixels>'
    return f'<Image Name="{name}">{pixels}</Image>'


def ome(*parts, uuid="urn:uuid:0"):
    start = '<?xml version="1.0" encoding="UTF-8"?>'
    namespace = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    return f'{start}<OME xmlns="{namespace}" UUID="{uuid}">{"".join(parts)}</OME>'
