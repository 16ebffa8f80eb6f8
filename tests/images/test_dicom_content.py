"""DICOM segmentations as labels, and colour images in their own colours."""

import ctypes
import io
from pathlib import Path

import dicom_writer
import numpy as np
import pydicom
import pytest
from harness import PROGRAM, SANITIZED, info, render
from image_checks import assert_reads_as, notes, refusal
from PIL import Image
from pydicom.encaps import encapsulate
from pydicom.pixel_data_handlers.util import convert_color_space
from test_dicom_dimensions import NEEDS_GDCM, at_height, item, write_enhanced, write_values

needs_library = pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
# sRGB's red and blue, as CIELab under D65.
RED, BLUE = (53.2408, 80.0925, 67.2032), (32.2970, 79.1875, -107.8602)


class Label(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_int64),
        ("name", ctypes.c_char_p),
        ("color", ctypes.c_double * 3),
        ("opacity", ctypes.c_double),
        ("visible", ctypes.c_bool),
    )


def labels_of(path, **settings):
    """For each layer that the file becomes, its labels' names and colours by id."""
    library, document = ctypes.CDLL(PROGRAM.parent / "libvoxmarch.so"), ctypes.c_void_p()
    assert library.vxm_document_create(ctypes.byref(document), None) == 0
    assert library.vxm_document_add_file(document, str(path).encode(), None, None) == 0
    for name, text in settings.items():
        assert library.vxm_document_set(document, 0, name.encode(), text.encode(), None) == 0
    assert library.vxm_document_read(document, None) == 0
    library.vxm_document_label.restype = ctypes.c_bool
    layers, label = [], Label()
    for layer in range(library.vxm_document_layer_count(document)):
        layers.append(found := {})
        while library.vxm_document_label(
            document, layer, ctypes.c_size_t(len(found)), ctypes.byref(label)
        ):
            found[label.id] = label.name.decode(), [round(255 * c) for c in label.color]
    library.vxm_document_destroy(document)
    return layers


def segment(number, name, lab=None):
    scaled = lab and [round(lab[0] * 655.35), *(round((c + 128) * 257) for c in lab[1:])]
    return item(SegmentNumber=number, SegmentLabel=name, RecommendedDisplayCIELabValue=scaled)


def write_segments(masks, times=None, **attributes):
    """`masks` has a volume for each segment number. Empty frames are left out."""
    frames = [
        (mask[z], number, z) for number, mask in masks.items() for z in range(9) if mask[z].any()
    ]
    groups = [
        at_height(2 * z) | {"SegmentIdentificationSequence": {"ReferencedSegmentNumber": number}}
        for _, number, z in frames
    ]
    pixels = np.array([frame for frame, *_ in frames], "u1")
    if times:
        time_points = [{"FrameContentSequence": {"TemporalPositionIndex": t}} for t in times]
        groups = [group | time_point for time_point in time_points for group in groups]
        pixels = np.concatenate([pixels, pixels[:, ::-1]])
    names = [segment(1, "Rückenmark", RED), segment(2, "tumour", BLUE), segment(300, "far")]
    given = {
        "Modality": "SEG",
        "SpecificCharacterSet": "ISO_IR 100",
        "SegmentationType": "BINARY",
        "SegmentSequence": names,
        "BitsAllocated": 1,
        "BitsStored": 1,
        "PixelData": np.packbits(pixels.ravel(), bitorder="little").tobytes(),
    }
    return write_enhanced(pixels, groups, spacing=2, **given | attributes)


def block(z, y, x):
    mask = np.zeros((9, 7, 9), int)
    mask[z[0] : z[1], y[0] : y[1], x[0] : x[1]] = 1
    return mask


ORGAN, BESIDE, INSIDE = (
    block((0, 4), (1, 5), (0, 4)),
    block((3, 5), (0, 7), (4, 9)),
    block((2, 3), (2, 4), (1, 3)),
)
FAR = block((8, 9), (0, 2), (0, 9))


@pytest.mark.parametrize("overlap", ["NO", "UNDEFINED", None])
def test_segments_that_do_not_overlap_are_one_label_map(overlap):
    path = write_segments({1: ORGAN, 2: BESIDE, 300: FAR}, SegmentsOverlap=overlap)
    assert_reads_as(ORGAN + 2 * BESIDE + 300 * FAR, path, "--series", 3)
    assert info(path, "--series", 3)["channels"] == 1
    assert_reads_as(BESIDE[3:5], path, "--series", 1)


def test_segments_that_overlap_are_channels():
    path = write_segments({1: ORGAN, 2: INSIDE, 3: FAR})
    assert_reads_as(ORGAN + 3 * FAR, path, "--series", 3)
    assert_reads_as(2 * INSIDE, path, "--series", 3, "--channel", 1)
    assert "all segments" in notes(path, "--series", 3)


def test_segments_through_time():
    path = write_segments({1: ORGAN, 2: FAR}, times=[2, 1])
    assert_reads_as((ORGAN + 2 * FAR)[:, ::-1], path, "--series", 2)
    assert_reads_as(ORGAN + 2 * FAR, path, "--series", 2, "--frame", 1)
    untimed = write_segments({1: ORGAN, 2: FAR}, times=[1, 1])
    assert "several images at one position" in refusal(untimed, "--series", 2)


@needs_library
def test_segments_have_their_names_and_colours():
    cord, tumour = ("Rückenmark", [255, 0, 0]), ("tumour", [0, 0, 255])
    assert labels_of(write_segments({1: ORGAN, 2: BESIDE})) == [{1: cord, 2: tumour}]
    assert labels_of(write_segments({1: ORGAN, 2: INSIDE})) == [{1: cord}, {2: tumour}]
    assert labels_of("a.dcm", series="1") == [{1: tumour}]


@needs_library
def test_a_label_map_is_labels_and_a_fractional_segment_is_not():
    volume, names = (ORGAN + 2 * BESIDE).astype("u1")[:5], [segment(2, "tumour", BLUE)]
    groups = [at_height(z) for z in range(5)]
    given = {"Modality": "SEG", "SegmentSequence": names}
    [labels] = labels_of(write_enhanced(volume, groups, SegmentationType="LABELMAP", **given))
    assert list(labels) == [1, 2] and labels[2] == ("tumour", [0, 0, 255])
    assert labels_of(write_enhanced(volume, groups, SegmentationType="FRACTIONAL", **given)) == [{}]


@needs_library
def test_the_liver_has_the_colour_that_slicer_gave_it():
    path = Path(pydicom.__file__).parent / "data/test_files/liver_1frame.dcm"
    if not path.exists():
        pytest.skip("pydicom's test data is absent")
    [labels] = labels_of(path)
    assert labels[1][0] == "Liver" and labels[1][1] == pytest.approx([221, 130, 101], abs=1)


# ---- Colour ----

ORANGE, TEAL = (240, 140, 30), (20, 170, 200)
HALVES = np.broadcast_to(np.repeat([ORANGE, TEAL], 16, axis=0), (4, 16, 32, 3)).astype("u1")
HALVES = np.pad(HALVES, [(0, 0), (8, 8), (0, 0), (0, 0)])  # the darkest is taken as background


def assert_shows_halves(path, tolerance=2):
    view = ["--ortho", "--azimuth=90", "--elevation=89", "--shade=none", "--background=transparent"]
    picture = render(path, *view, "--size=41x41", "--backend=cpu")
    np.testing.assert_allclose(picture[20, [10, 30], :3], [ORANGE, TEAL], atol=tolerance)


def write_color(frames, photometric, **attributes):
    given = {"SamplesPerPixel": 3, "PlanarConfiguration": 0, "Modality": "US"} | attributes
    return write_values(frames, PhotometricInterpretation=photometric, **given)


def test_rgb_and_ybr():
    assert_shows_halves(write_color(HALVES, "RGB"))
    ybr = convert_color_space(HALVES, "RGB", "YBR_FULL")
    assert_shows_halves(write_color(ybr, "YBR_FULL"))
    pairs = np.concatenate([ybr[:, :, ::2, :1], ybr[:, :, 1::2]], axis=-1)
    assert_shows_halves(path := write_color(ybr, "YBR_FULL_422", PixelData=pairs.tobytes()))
    assert_reads_as(ybr[..., 1], path, "--channel", 1)


@NEEDS_GDCM
@pytest.mark.parametrize(
    ("syntax", "photometric", "options"),
    [
        (dicom_writer.JPEG, "YBR_FULL_422", {"format": "JPEG", "quality": 100, "subsampling": 1}),
        (dicom_writer.JPEG, "YBR_FULL", {"format": "JPEG", "quality": 100, "subsampling": 0}),
        (dicom_writer.JPEG_2000, "YBR_RCT", {"format": "JPEG2000", "no_jp2": True, "mct": 1}),
    ],
)
def test_compressed_colour(syntax, photometric, options):
    Image.fromarray(HALVES[0]).save(packed := io.BytesIO(), **options)
    pixels = encapsulate([packed.getvalue()] * len(HALVES))
    assert_shows_halves(write_color(HALVES, photometric, syntax=syntax, PixelData=pixels), 3)


@pytest.mark.parametrize(("kind", "bits", "factor"), [("u2", 16, 257), ("u1", 8, 1), ("u2", 8, 1)])
def test_a_palette(kind, bits, factor):
    table = (np.array([ORANGE, (0, 0, 0), (9, 9, 9), TEAL]) * factor).astype(kind)
    extra = [(0x00281101 + i, "US", [4, 10, bits]) for i in range(3)]
    extra += [(0x00281201 + i, "OW", table[:, i].tobytes()) for i in range(3)]
    indices = np.select(
        [HALVES[..., 0] == ORANGE[0], HALVES[..., 0] == TEAL[0]], [3, 13], 11
    ).astype("u1")
    path = write_values(indices, PhotometricInterpretation="PALETTE COLOR", extra=extra)
    assert_shows_halves(path)
    assert_reads_as(indices, path, "--channel", 0)
