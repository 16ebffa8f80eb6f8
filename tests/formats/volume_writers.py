"""Writes volumes in each format, from the formats' specifications.

Values are indexed [z, y, x], an affine maps indices to RAS, and files go in the current folder.
"""

import base64
import bz2
import gzip
import lzma
import struct
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

TO_LPS = np.diag([-1.0, -1, 1, 1])


def save(name, *parts):
    path = Path(name)
    path.write_bytes(b"".join(p.encode() if isinstance(p, str) else p for p in parts))
    return path


def words(numbers, separator=" "):
    return separator.join(f"{number:.17g}" for number in np.ravel(numbers))


def packed(values, order="<"):
    return values.astype(values.dtype.newbyteorder(order)).tobytes()


def spacing_of(affine):
    return np.linalg.norm(affine[:3, :3], axis=0)


def save_slices(values, encode):
    names = [f"s{z + 1}.raw" for z in range(len(values))]
    for name, layer in zip(names, values, strict=True):
        save(name, encode(layer))
    return names


NRRD_ENCODINGS = {
    "raw": packed,
    "gzip": lambda values: gzip.compress(packed(values), 1),
    "bzip2": lambda values: bz2.compress(packed(values)),
    "hex": lambda values: packed(values).hex() + "\n",
    "ascii": lambda values: words(values) + "\n",
}


def nrrd(values, affine, encoding="raw", where="attached", space="LPS"):
    matrix = {"LPS": TO_LPS, "LAS": np.diag([-1.0, 1, 1, 1]), "RAS": np.eye(4)}[space] @ affine
    columns = [f"({words(column, ',')})" for column in matrix[:3].T]
    kind = {"float32": "float", "float64": "double"}.get(values.dtype.name, values.dtype.name)
    header = (
        f"NRRD0004\ntype: {kind}\ndimension: 3\nspace: {space}\n"
        f"sizes: {words(values.shape[::-1])}\nspace directions: {' '.join(columns[:3])}\n"
        f'space origin: {columns[3]}\nspace units: "mm" "mm" "mm"\n'
        f"kinds: domain domain domain\nendian: little\nencoding: {encoding}\n"
    )
    encode = NRRD_ENCODINGS[encoding]
    if where == "attached":
        return save("v.nrrd", header, "\n", encode(values))
    if where == "detached":
        save("v.raw", encode(values))
        return save("v.nhdr", header, "data file: v.raw\n")
    if where == "last":
        save("v.raw", encode(np.concatenate([values[:1], values])))
        return save("v.nhdr", header, "byte skip: -1\ndata file: v.raw\n")
    names = save_slices(values, encode)
    files = "\n".join(["LIST", *names]) if where == "list" else f"s%d.raw 1 {len(names)} 1"
    return save("v.nhdr", header, f"data file: {files}\n")


def metaimage(values, affine, encoding="raw", where="attached"):
    matrix, spacing = TO_LPS @ affine, spacing_of(affine)
    kind = {"int16": "SHORT", "uint8": "UCHAR", "float32": "FLOAT"}[values.dtype.name]
    header = (
        f"ObjectType = Image\nNDims = 3\nBinaryData = {encoding != 'ascii'}\n"
        f"BinaryDataByteOrderMSB = True\nCompressedData = {encoding == 'zlib'}\n"
        f"TransformMatrix = {words((matrix[:3, :3] / spacing).T)}\n"
        f"Offset = {words(matrix[:3, 3])}\nElementSpacing = {words(spacing)}\n"
        f"DimSize = {words(values.shape[::-1])}\nElementType = MET_{kind}\nElementDataFile = "
    )
    encode = {
        "raw": partial(packed, order=">"),
        "zlib": lambda values: zlib.compress(packed(values, ">"), 1),
        "ascii": NRRD_ENCODINGS["ascii"],
    }[encoding]
    if where == "attached":
        return save("v.mha", header, "LOCAL\n", encode(values))
    if where == "detached":
        save("v.raw", encode(values))
        return save("v.mhd", header, "v.raw\n")
    names = save_slices(values, encode)
    files = "\n".join(["LIST 2D", *names]) if where == "list" else f"s%d.raw 1 {len(names)} 1"
    return save("v.mhd", header, files, "\n")


def quaternion(rotation):
    """The b, c and d of a rotation: the main eigenvector of a matrix made from its entries."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation
    matrix = [
        [xx + yy + zz, zy - yz, xz - zx, yx - xy],
        [zy - yz, xx - yy - zz, xy + yx, xz + zx],
        [xz - zx, xy + yx, yy - xx - zz, yz + zy],
        [yx - xy, xz + zx, yz + zy, zz - xx - yy],
    ]
    found = np.linalg.eigh(matrix)[1][:, -1]
    return found[1:] if found[0] >= 0 else -found[1:]


NIFTI_TYPES = {"u1": 2, "i2": 4, "i4": 8, "f4": 16, "c8": 32, "f8": 64, "i1": 256, "i8": 1024}


def nifti(values, affine, version=1, form="s", order="<", pair=False, scaling=(0, 0)):
    """`form` has a q for a qform and an s for an sform. Version 0 is Analyze."""
    spacing = spacing_of(affine)
    handedness = np.sign(np.linalg.det(affine))
    rotation = affine[:3, :3] / spacing * [1, 1, handedness]
    size = 540 if version == 2 else 348
    fields = [  # each one's place and type in versions 1 and 2, and its value
        (0, "i", 0, "i", [size]),
        (70, "2h", 12, "2h", [NIFTI_TYPES[values.dtype.str[1:]], 8 * values.itemsize]),
        (40, "8h", 16, "8q", [values.ndim, *values.shape[::-1], *[1] * (7 - values.ndim)]),
        (76, "4f", 104, "4d", [handedness, *spacing]),
        (108, "f", 168, "q", [0 if pair else size + 4]),
        (112, "2f", 176, "2d", scaling),
        (123, "B", 500, "i", [2]),
        (252, "2h", 344, "2i", ["q" in form, "s" in form]),
        (256, "6f", 352, "6d", [*quaternion(rotation), *affine[:3, 3]]),
        (280, "12f", 400, "12d", affine[:3].ravel() * ("s" in form)),
    ]
    if version:
        magic = f"n{'i' if pair else '+'}{version}\0\r\n\x1a\n".encode()
        fields.append((344, "4s", 4, "8s", [magic]))
    header = bytearray(size + 4)
    for *places, value in fields:
        offset, code = places[2:] if version == 2 else places[:2]
        struct.pack_into(order + code, header, offset, *value)
    if not pair:
        return save("v.nii", header, packed(values, order))
    save("v.img", packed(values, order))
    return save("v.hdr", header[:size])


def mrc(values, affine, order="<", **words_at):
    """`words_at` overrides the header's words, as in w22=401. Axes may be permuted, not flipped."""
    edges = np.abs(affine[:3, :3]).argmax(axis=0)
    sizes, by_edge = np.array(values.shape[::-1]), np.argsort(edges)
    mode = {"i1": 0, "u1": 0, "i2": 1, "f4": 2, "u2": 6, "f2": 12}[values.dtype.str[1:]]
    header = bytearray(1024)
    cell = [*(sizes * spacing_of(affine))[by_edge], 90, 90, 90]
    layout = [*sizes, mode, 0, 0, 0, *sizes[by_edge], *cell, *edges + 1]
    struct.pack_into(order + "10i6f3i", header, 0, *layout)
    struct.pack_into(order + "2i", header, 88, 1, 80)
    stamp = b"DD" if order == "<" else b"\x11\x11"
    struct.pack_into(order + "3f4s4s", header, 196, *affine[:3, 3], b"MAP ", stamp)
    for word, value in words_at.items():
        code = "f" if isinstance(value, float) else "i"
        struct.pack_into(order + code, header, 4 * int(word[1:]), value)
    return save("v.mrc", header, bytes(80), packed(values, order))


def vtk(values, affine, binary=True, cells=False):
    spacing = np.diag(affine)[:3]
    kind = {"int16": "short", "uint8": "unsigned_char", "float32": "float"}[values.dtype.name]
    return save(
        "v.vtk",
        f"# vtk DataFile Version 3.0\nlumps\n{'BINARY' if binary else 'ASCII'}\n"
        "DATASET STRUCTURED_POINTS\nFIELD FieldData 1\nTIME 1 1 float\n",
        b"\0\0\0\0\n" if binary else "0\n",
        f"DIMENSIONS {words(np.add(values.shape[::-1], cells))}\nSPACING {words(spacing)}\n"
        f"ORIGIN {words(affine[:3, 3] - cells * spacing / 2)}\n"
        f"{'CELL' if cells else 'POINT'}_DATA {values.size}\n"
        f"SCALARS density {kind}\nLOOKUP_TABLE default\n",
        packed(values, ">") if binary else words(values),
        "\n",
    )


def lz4_literals(block):
    """An LZ4 block that is one run of literal bytes."""
    full, rest = divmod(len(block) - 15, 255)
    return (
        bytes([len(block) << 4]) if full < 0 else b"\xf0" + b"\xff" * full + bytes([rest])
    ) + block


COMPRESSORS = {"ZLib": partial(zlib.compress, level=1), "LZMA": lzma.compress, "LZ4": lz4_literals}


def vti_parts(content, compressor, word, block):
    """The pieces that are each encoded by themselves."""
    if not compressor:
        return [np.array([len(content)], word).tobytes() + content]
    starts = range(0, len(content), block)
    blocks = [COMPRESSORS[compressor](content[at : at + block]) for at in starts]
    sizes = [len(blocks), block, len(content) % block, *map(len, blocks)]
    return [np.array(sizes, word).tobytes(), b"".join(blocks)]


def vti(values, affine, form="binary", compressor="", word="<u4", block=1000):
    """`form` is ascii, binary, or how the data is appended: raw or base64."""
    spacing = spacing_of(affine)
    extent = words([(2, size + 1) for size in values.shape[::-1]])
    parts = vti_parts(packed(values, word[0]), compressor, word, block)
    data = b"".join(parts if form == "raw" else map(base64.b64encode, parts))
    appended = form in ("raw", "base64")
    kind = values.dtype.name.title().replace("Uint", "UInt")
    return save(
        "v.vti",
        f'<?xml version="1.0"?>\n<VTKFile type="ImageData" header_type="UInt{8 * int(word[2])}" '
        f'byte_order="{"Big" if word[0] == ">" else "Little"}Endian"',
        f' compressor="vtk{compressor}DataCompressor"' if compressor else "",
        f'>\n<ImageData WholeExtent="{extent}" Origin="{words((affine @ [-2, -2, -2, 1])[:3])}" '
        f'Spacing="{words(spacing)}" Direction="{words(affine[:3, :3] / spacing)}">\n'
        f'<Piece Extent="{extent}"><PointData Scalars="v">\n<DataArray type="{kind}" Name="v" '
        f'format="{"appended" if appended else form}" offset="0">\n',
        "" if appended else words(values) if form == "ascii" else data,
        "\n</DataArray></PointData></Piece></ImageData>\n",
        *([f'<AppendedData encoding="{form}">\n _', data, "\n</AppendedData>"] if appended else []),
        "</VTKFile>\n",
    )


def dat(values, affine):
    save("v.raw", packed(values))
    return save(
        "v.dat",
        f"ObjectFileName: v.raw\nResolution: {words(values.shape[::-1])}\n"
        f"SliceThickness: {words(np.diag(affine)[:3])}\nFormat: {values.dtype.name.upper()}\n",
    )


def npy(values, _affine, fortran=False):
    np.save("v.npy", np.asfortranarray(values.T) if fortran else values)
    return Path("v.npy")


def wrapped(write, ending=".gz"):
    def write_wrapped(values, affine):
        path = write(values, affine)
        compress = partial(gzip.compress, compresslevel=1) if ending == ".gz" else bz2.compress
        content = compress(path.read_bytes())
        path.unlink()
        return save(path.name + ending, content)

    return write_wrapped


class Form(NamedTuple):
    write: Callable
    keeps: str  # of the geometry: "all", "flips", "permutations" or "nothing"


def forms(keeps, write, **variants):
    return {
        f"{write.__name__}-{name}": Form(partial(write, **options), keeps)
        for name, options in variants.items()
    }


FORMS = {
    **forms("all", nrrd, **{name: {"encoding": name} for name in NRRD_ENCODINGS}),
    **forms("all", nrrd, **{name: {"where": name} for name in ("detached", "last", "pattern")}),
    **forms("all", nrrd, las={"space": "LAS"}, ras={"space": "RAS"}),
    **forms("all", nrrd, gziplist={"encoding": "gzip", "where": "list"}),
    **forms("all", nrrd, gziplast={"encoding": "gzip", "where": "last"}),
    **forms("all", metaimage, **{name: {"encoding": name} for name in ("raw", "zlib", "ascii")}),
    **forms("all", metaimage, **{at: {"where": at} for at in ("detached", "list", "pattern")}),
    **forms("all", nifti, sform={}, qform={"form": "q"}, big={"order": ">"}, pair={"pair": True}),
    **forms("all", nifti, two={"version": 2}, twoq={"version": 2, "form": "q", "order": ">"}),
    **forms("all", vti, **{name: {"form": name} for name in ("ascii", "binary", "raw", "base64")}),
    **forms("all", vti, **{name: {"compressor": name} for name in COMPRESSORS}),
    **forms("all", vti, big={"form": "raw", "compressor": "ZLib", "word": ">u8"}),
    **forms("permutations", mrc, little={}, big={"order": ">"}),
    **forms("flips", vtk, binary={}, ascii={"binary": False}, cells={"cells": True}),
    **forms("flips", dat, plain={}),
    **forms("nothing", npy, c={}, fortran={"fortran": True}),
    **{f"{w.__name__}-gz": Form(wrapped(w), "all") for w in (nrrd, metaimage, nifti, vti)},
    "mrc-bz2": Form(wrapped(mrc, ".bz2"), "permutations"),
    "vtk-gz": Form(wrapped(vtk), "flips"),
    "npy-gz": Form(wrapped(npy), "nothing"),
}
