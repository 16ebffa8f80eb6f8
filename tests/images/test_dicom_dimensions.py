"""DICOM written by pydicom: the order of frames, segmentations, value mappings, mosaics, text."""

import csv
import ctypes
import gzip
import itertools
import struct
import warnings
from pathlib import Path

import dicom_writer
import nibabel
import numpy as np
import pydicom
import pytest
from harness import PROGRAM, SANITIZED, info, psnr, render, sample
from image_checks import affine, assert_reads_as, noise, notes, refusal, voxels
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian, generate_uid

AXIAL = [1, 0, 0, 0, 1, 0]
SERIES = noise(shape=(3, 4, 5, 6))  # [t, z, y, x]
NEEDS_GDCM = pytest.mark.skipif(
    not (PROGRAM.parent / "voxmarch-dicom").exists(), reason="this build has no GDCM"
)
both_syntaxes = pytest.mark.parametrize("syntax", [ExplicitVRLittleEndian, ImplicitVRLittleEndian])


def item(**attributes):
    """A dict stands for a sequence of one item, and None for no attribute."""
    data = Dataset()
    for keyword, value in attributes.items():
        if value is not None:
            setattr(data, keyword, [item(**value)] if isinstance(value, dict) else value)
    return data


def write(path, frames, syntax=ExplicitVRLittleEndian, extra=(), **attributes):
    """`extra` holds (tag, VR, value), for private tags and for those of several VRs."""
    bits = 8 * frames.itemsize
    defaults = {
        "SOPClassUID": "1.2.840.10008.5.1.4.1.1.4",
        "SOPInstanceUID": generate_uid(),
        "SeriesInstanceUID": "1.2.3",
        "Modality": "MR",
        "ImagePositionPatient": [0, 0, 0],
        "ImageOrientationPatient": AXIAL,
        "PixelSpacing": [1, 1],
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "NumberOfFrames": len(frames),
        "Rows": frames.shape[1],
        "Columns": frames.shape[2],
        "BitsAllocated": bits,
        "BitsStored": bits,
        "HighBit": attributes.get("BitsStored", bits) - 1,
        "PixelRepresentation": int(frames.dtype.kind == "i"),
        "PixelData": frames.tobytes(),
    }
    data = item(**defaults | attributes)
    for element in extra:
        data.add_new(*element)
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = syntax
    data.is_little_endian, data.is_implicit_VR = True, syntax == ImplicitVRLittleEndian
    Path(path).parent.mkdir(exist_ok=True)
    data.save_as(path, write_like_original=False)
    return path


def write_enhanced(frames, groups, shared=None, **attributes):
    measures = {"PixelSpacing": [1, 1], "SpacingBetweenSlices": attributes.pop("spacing", None)}
    shared = shared or {"PlaneOrientationSequence": {"ImageOrientationPatient": AXIAL}}
    return write(
        "a.dcm",
        np.array(frames),
        SharedFunctionalGroupsSequence={"PixelMeasuresSequence": measures} | shared,
        PerFrameFunctionalGroupsSequence=[item(**group) for group in groups],
        **dict.fromkeys(["ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"]),
        **attributes,
    )


def at_height(z):
    return {"PlanePositionSequence": {"ImagePositionPatient": [0, 0, z]}}


def jumbled(series=SERIES):
    """Every (t, z), in no order."""
    pairs = list(itertools.product(*map(range, series.shape[:2])))
    return [pairs[i] for i in np.random.default_rng(5).permutation(len(pairs))]


def write_classic(describe, pairs=None, syntax=ExplicitVRLittleEndian):
    """`describe(t, z)` gives a file's attributes. Names and instance numbers mislead."""
    for number, (t, z) in enumerate(pairs or jumbled()):
        given = {"ImagePositionPatient": [0, 0, z], "InstanceNumber": number} | describe(t, z)
        write(f"a/{number}", SERIES[t, z : z + 1], syntax, **given)
    return "a"


def assert_frames(series, path):
    assert info(path)["frames"] == len(series)
    for t, volume in enumerate(series):
        assert_reads_as(volume, path, "--frame", t)


# ---- The order of frames ----

CLASSIC = {
    "EchoNumbers": lambda t, z: t + 1,
    "EchoTime": lambda t, z: 4.5 * t + 5,
    "TemporalPositionIdentifier": lambda t, z: t + 9,
    "DiffusionBValue": lambda t, z: 500.0 * t if t else None,
    "TriggerTime": lambda t, z: 40 * t + z,
    "NominalPercentageOfCardiacPhase": lambda t, z: 30.0 * t,
    "LowRRValue": lambda t, z: 600 + 200 * t,
    "FrameReferenceTime": lambda t, z: 5000 * t,
    "ImageIndex": lambda t, z: 4 * t + z + 1,
    "InversionTime": lambda t, z: 90 + 100 * t,
    "FlipAngle": lambda t, z: 5 + 5 * t,
    "AcquisitionTime": lambda t, z: f"{9 + t:02}000{z}.5",
    "AcquisitionDateTime": lambda t, z: f"2020010{1 + t}{9 - t:02}000{z}+0100",
}


@both_syntaxes
@pytest.mark.parametrize("keyword", CLASSIC)
def test_classic_files_are_ordered_by(keyword, syntax):
    path = write_classic(lambda t, z: {keyword: CLASSIC[keyword](t, z)}, syntax=syntax)
    assert_frames(SERIES, path)


def private(group, creator, block, *elements):
    own = [(group << 16 | block << 8 | element, vr, value) for element, vr, value in elements]
    return [(group << 16 | block, "LO", creator), *own]


def siemens_diffusion(b, g, block):
    return private(0x19, "SIEMENS MR HEADER", block, (0x0C, "IS", b), (0x0E, "FD", g))


def ge_diffusion(b, g, block):
    direction = private(0x19, "GEMS_ACQU_01", block, *((0xBB + i, "DS", g[i]) for i in range(3)))
    return direction + private(0x43, "GEMS_PARM_01", block, (0x39, "IS", [b, 8, 0, 0]))


def philips_diffusion(b, g, block):
    axes = ((0xB0 + i, "FL", g[i]) for i in range(3))
    direction = private(0x2005, "Philips MR Imaging DD 001", block, *axes)
    return direction + private(0x2001, "Philips Imaging DD 001", block, (0x03, "FL", b))


def uih_diffusion(b, g, block):
    return private(0x65, "Image Private Header", block, (0x09, "FD", b), (0x37, "FD", g))


def csa_diffusion(b, g, block):
    header = csa_header(B_value=[b], DiffusionGradientDirection=g)
    return private(0x29, "SIEMENS CSA HEADER", block, (0x10, "OB", header))


@pytest.mark.parametrize(
    "vendor", [siemens_diffusion, ge_diffusion, philips_diffusion, uih_diffusion, csa_diffusion]
)
@pytest.mark.parametrize(
    ("syntax", "block"), [(ExplicitVRLittleEndian, 0x10), (ImplicitVRLittleEndian, 0x12)]
)
def test_diffusion_goes_by_b_value_and_then_as_acquired(vendor, syntax, block):
    weights = [(0, [0, 0, 0]), (1000, [1, 0, 0]), (1000, [0, 1, 0])]
    pairs = [(1, 0), *(pair for pair in jumbled() if pair != (1, 0))]
    kind = {"ImageType": ["ORIGINAL", "PRIMARY", "DIFFUSION"]}
    write_classic(lambda t, z: kind | {"extra": vendor(*weights[t], block)}, pairs, syntax)
    assert_frames(SERIES, "a")


def test_the_private_tags_of_another_creator_mean_nothing():
    def describe(t, z):
        return {"TriggerTime": t, "extra": private(0x19, "OTHER", 0x10, (0x0C, "IS", 9 - t))}

    assert_frames(SERIES, write_classic(describe))


ENHANCED = {
    "dimension": lambda t, z: {"FrameContentSequence": {"DimensionIndexValues": [1, z + 1, t + 1]}},
    "two dimensions": lambda t, z: {
        "FrameContentSequence": {"DimensionIndexValues": [t // 2 + 1, z + 1, t % 2 + 1]},
        "MRDiffusionSequence": {"DiffusionBValue": 900.0 - t},
    },
    "b-value": lambda t, z: {"MRDiffusionSequence": {"DiffusionBValue": 400.0 * t}},
    "echo": lambda t, z: {"MREchoSequence": {"EffectiveEchoTime": 3.0 * t}},
    "time": lambda t, z: {"TemporalPositionSequence": {"TemporalPositionTimeOffset": 0.1 * t}},
    "heart": lambda t, z: {
        "CardiacSynchronizationSequence": {"NominalCardiacTriggerDelayTime": 50.0 * t}
    },
    "breath": lambda t, z: {
        "RespiratorySynchronizationSequence": {"NominalPercentageOfRespiratoryPhase": 25.0 * t}
    },
}


@pytest.mark.parametrize("name", ENHANCED)
def test_enhanced_frames_are_ordered_by(name):
    groups = [at_height(z) | ENHANCED[name](t, z) for t, z in jumbled()]
    assert_frames(SERIES, write_enhanced([SERIES[at] for at in jumbled()], groups))


def test_a_dimension_index_finds_its_frame_where_another_is_missing():
    pairs = [pair for pair in jumbled() if pair != (0, 1)]
    groups = [at_height(z) | ENHANCED["dimension"](t, z) for t, z in pairs]
    path = write_enhanced([SERIES[at] for at in pairs], groups)
    assert info(path)["frames"] == 3 and "lack slices" in notes(path)
    assert_reads_as(SERIES[1], path, "--frame", 1)


def test_ultrasound_is_placed_by_volume_position():
    groups = [
        {"PlanePositionVolumeSequence": {"ImagePositionVolume": [0, 0, 0.5 * z]}}
        | ENHANCED["time"](t, z)
        for t, z in jumbled()
    ]
    shared = {"PlaneOrientationVolumeSequence": {"ImageOrientationVolume": AXIAL}}
    path = write_enhanced([SERIES[at] for at in jumbled()], groups, shared)
    assert_frames(SERIES, path)
    np.testing.assert_allclose(affine(path), np.diag([1, 1, 0.5, 1]))


def test_in_stack_position_stands_in_for_positions():
    groups = [
        {"FrameContentSequence": {"InStackPositionNumber": z + 1, "TemporalPositionIndex": t + 1}}
        for t, z in jumbled()
    ]
    assert_frames(SERIES, write_enhanced([SERIES[at] for at in jumbled()], groups))


def test_dimension_indices_order_slices_without_positions():
    order = [2, 0, 3, 1]
    groups = [{"FrameContentSequence": {"DimensionIndexValues": z + 1}} for z in order]
    assert_frames(SERIES[:1], write_enhanced(SERIES[0, order], groups))


def test_time_points_without_positions_are_still_frames():
    pairs = sorted(jumbled(), key=lambda pair: pair[1])
    write_classic(lambda t, z: {"ImagePositionPatient": None, "EchoNumbers": t + 1}, pairs)
    assert_frames(SERIES, "a")


def test_the_clock_does_not_make_frames_of_slices_without_positions():
    same_place = {"ImagePositionPatient": [0, 0, 0]}
    pairs = [(0, z) for z in range(4)]
    write_classic(lambda t, z: same_place | {"AcquisitionTime": f"12000{z}"}, pairs)
    assert_frames(SERIES[:1], "a")


@both_syntaxes
@pytest.mark.parametrize(
    "vector",
    ["EnergyWindow", "Detector", "Phase", "Rotation", "RRInterval", "TimeSlot", "TimeSlice"],
)
def test_nuclear_medicine_follows_its_vectors(vector, syntax):
    times, slices = (np.array(jumbled()).T + 1).tolist()
    given = {f"{vector}Vector": times, "SliceVector": slices, "SpacingBetweenSlices": 4}
    path = write("a.dcm", np.array([SERIES[at] for at in jumbled()]), syntax, **given)
    assert_frames(SERIES, path)
    assert info(path)["spacing"] == [1, 1, 4]


def test_nuclear_medicine_backward_planar_and_unplaced():
    frames, times, slices = SERIES.reshape(-1, 5, 6), [1] * 4 + [2] * 4 + [3] * 4, [1, 2, 3, 4] * 3
    gated = {"TimeSlotVector": times, "SliceVector": slices}
    assert_frames(SERIES[:, ::-1], write("a.dcm", frames, SpacingBetweenSlices=-2, **gated))
    assert_frames(SERIES, write("b.dcm", frames, ImagePositionPatient=None, **gated))
    assert_frames(SERIES, write("c.dcm", frames, DetectorVector=times, AngularViewVector=slices))
    assert_frames(SERIES[0, :, None], write("d.dcm", SERIES[0], TimeSliceVector=slices[:4]))
    assert "(0054,0080) lacks frame 5" in refusal(write("e.dcm", frames, SliceVector=slices[:5]))


# ---- Segmentations ----


@pytest.mark.parametrize(
    ("kept", "spacing"),
    [([0, 1, 7, 8], 2), ([0, 3, 6], 2), ([0, 90], 2), ([0, 1, 5], None), ([0, 2, 5], None)],
)
def test_the_omitted_frames_of_a_segmentation_are_empty(kept, spacing):
    mask = np.zeros((kept[-1] + 1, 5, 6), "u1")
    mask[kept] = noise("u1", (len(kept), 5, 6)) & 1
    segment = {"SegmentIdentificationSequence": {"ReferencedSegmentNumber": 1}}
    path = write_enhanced(
        mask[kept],
        [at_height(2 * z) | segment for z in kept],
        spacing=spacing,
        Modality="SEG",
        BitsAllocated=1,
        BitsStored=1,
        PixelData=np.packbits(mask[kept].ravel(), bitorder="little").tobytes(),
    )
    assert_reads_as(mask, path)
    assert info(path)["spacing"] == [1, 1, 2] and "resampled" not in notes(path)


# ---- Values ----


def write_values(volume, **attributes):
    return write("a.dcm", volume, SpacingBetweenSlices=1, **attributes)


@both_syntaxes
@pytest.mark.parametrize(
    ("kind", "bits", "value", "limit"),
    [
        ("i2", 16, 32767, None),
        ("i2", 16, -32768, None),
        ("i2", 16, -5000, -5003),
        ("u2", 16, 4000, 4003),
        ("u2", 12, 63536, None),
    ],
)
def test_padding_becomes_the_darkest_value(kind, bits, value, limit, syntax):
    volume = (noise("u1").astype(int) + 50).astype(kind)
    padded = volume.copy()
    padded[:, 0, :4] = np.linspace(value, limit or value, 4)
    padded[2] = value
    vr = "SS" if kind == "i2" else "US"
    extra = [(0x00280120, vr, value), (0x00280121, vr, limit)]
    inside = padded == volume
    for photometric, darkest in [("MONOCHROME2", np.min), ("MONOCHROME1", np.max)]:
        given = {"BitsStored": bits, "PhotometricInterpretation": photometric}
        path = write_values(padded, syntax=syntax, extra=extra, **given)
        assert_reads_as(np.where(inside, volume, darkest(volume[inside])), path)


def test_the_padding_of_floats():
    volume = noise("f4")
    volume[:, 0] = 2**30
    given = {"PixelData": None, "FloatPixelData": volume.tobytes(), "FloatPixelPaddingValue": 2**30}
    assert_reads_as(np.where(volume > 99, volume.min(), volume), write_values(volume, **given))


def test_padding_just_below_air_stays():
    volume = noise("i2") >> 6
    volume[:, 0] = -2000
    assert_reads_as(volume, write_values(volume, Modality="CT", extra=[(0x00280120, "SS", -2000)]))


@both_syntaxes
@pytest.mark.parametrize(
    ("kind", "entries", "first", "entry"),
    [("u2", 100, 20, "u2"), ("i2", 200, -90, "u2"), ("u2", 65536, 0, "u2"), ("u1", 100, 9, "u1")],
)
def test_a_modality_lut(kind, entries, first, entry, syntax):
    volume, table = noise(kind[0] + "1").astype(kind), noise(entry, entries, seed=3)
    lut = Dataset()
    lut.add_new(0x00283002, "US", [entries % 65536, first % 65536, 8 * table.itemsize])
    lut.add_new(0x00283006, "OW", table.tobytes())
    window = Dataset()  # a VOI LUT has the same tags, but is no part of the values
    window.add_new(0x00283002, "US", [2, 0, 16])
    window.add_new(0x00283006, "OW", bytes(4))
    path = write_values(volume, syntax=syntax, ModalityLUTSequence=[lut], VOILUTSequence=[window])
    assert_reads_as(table[np.clip(volume.astype(int) - first, 0, entries - 1)], path)
    lut[0x00283006].value = bytes(10)
    assert "Modality LUT" in refusal(write_values(volume, ModalityLUTSequence=[lut]))


def test_dose_grid_scaling():
    dose = noise("u4")
    path = write("a.dcm", dose, GridFrameOffsetVector=[0, 2, 4, 6], DoseGridScaling=1e-8)
    assert info(path)["max"] == pytest.approx(1e-8 * dose.max())


def test_monochrome1_keeps_its_values_and_looks_like_its_negative():
    z, y, x = np.mgrid[:20, :20, :20]
    ball = np.clip(4000 - 500 * np.hypot(np.hypot(x - 8, y - 10), z - 11), 0, 1000).astype("u2")
    view = ["--size", "48x48", "--backend", "cpu"]
    positive = render(write_values(ball), *view)
    path = write_values(1000 - ball, PhotometricInterpretation="MONOCHROME1")
    assert_reads_as(1000 - ball, path)
    assert positive[..., :3].std() > 10 and psnr(render(path, *view), positive) > 30


@NEEDS_GDCM
@pytest.mark.parametrize("codec", ["JPEG_2000", "JPEG_LS", "JPEG_LOSSLESS"])
@pytest.mark.parametrize(("narrow", "wide"), [("u1", "u2"), ("i1", "i2"), ("u2", "u4")])
def test_compressed_samples_narrower_than_allocated(codec, narrow, wide):
    volume, syntax = noise(narrow), getattr(dicom_writer, codec)
    bits = 8 * volume.itemsize
    packed = encapsulate(dicom_writer.pixel_data(volume, syntax, bits))
    path = write_values(volume.astype(wide), syntax=syntax, BitsStored=bits, PixelData=packed)
    assert_reads_as(volume, path)


# ---- Siemens mosaics ----


def csa_header(**fields):
    data = b"SV10\4\3\2\1" + struct.pack("<II", len(fields), 77)
    for name, values in fields.items():
        vr = b"US" if name.startswith("Number") else b"FD"
        data += struct.pack("<64si4s3i", name.encode(), len(values), vr, 4, len(values), 77)
        for text in (f"{value} \0".encode() for value in values):
            data += struct.pack("<4i", len(text), len(text), 77, len(text))
            data += text + bytes(-len(text) % 4)
    return data


def assert_matches_nibabel(path, opened, *words):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from nibabel.nicom.dicomwrappers import wrapper_from_file  # noqa: PLC0415

    wrapper = wrapper_from_file(path)
    assert_reads_as(wrapper.get_data().transpose(2, 0, 1), opened, *words)
    expected = np.diag([-1, -1, 1, 1]) @ wrapper.affine[:, [1, 0, 2, 3]]
    np.testing.assert_allclose(affine(opened, *words), expected, atol=1e-3)


def write_mosaic(path, volume, extra, **attributes):
    tiles = np.zeros((9, *volume.shape[1:]), volume.dtype)
    tiles[: len(volume)] = volume
    given = {
        "ImageType": ["ORIGINAL", "PRIMARY", "M", "MOSAIC"],
        "ImagePositionPatient": [-30, 7, 11],
        "ImageOrientationPatient": [0, 1, 0, 0.6, 0, -0.8],
        "PixelSpacing": [2, 3],
        "SpacingBetweenSlices": 4,
        "NumberOfFrames": None,
    }
    mosaic = np.vstack([np.hstack(row) for row in tiles.reshape(3, 3, *volume.shape[1:])])
    return write(path, mosaic[None], extra=extra, **given | attributes)


@pytest.mark.parametrize("sign", [1, -1])
def test_mosaics_are_unpacked_as_nibabel_does(sign):
    series, normal = noise(shape=(2, 7, 4, 6)), [-0.8 * sign, 0, -0.6 * sign]
    fields = {"AcquisitionMatrixText": [4], "NumberOfImagesInMosaic": [7]}
    header = csa_header(**fields, SliceNormalVector=normal)
    extra = private(0x29, "SIEMENS CSA HEADER", 0x10, (0x10, "OB", header))
    for t in range(2):
        write_mosaic(f"a/{9 - t}", series[t], extra, AcquisitionNumber=t)
    assert_frames(series, "a")
    assert_matches_nibabel("a/8", "a", "--frame", 1)


def test_mosaics_without_a_csa_header_and_with_motion():
    series = noise(shape=(2, 7, 4, 6))
    extra = private(0x19, "SIEMENS MR HEADER", 0x10, (0x0A, "US", 7))
    for t in range(2):
        write_mosaic(f"a/{t}", series[t], extra, InstanceNumber=t, ImagePositionPatient=[t, 0, 0])
    assert_frames(series, "a")
    assert "shown as stored" in notes(write_mosaic("bare.dcm", series[0], []))


def test_a_scanner_s_mosaic():
    packed = Path(nibabel.__file__).parent / "nicom/tests/data/siemens_dwi_1000.dcm.gz"
    if not packed.exists():
        pytest.skip("nibabel's test data is absent")
    Path("a.dcm").write_bytes(gzip.decompress(packed.read_bytes()))
    assert_matches_nibabel("a.dcm", "a.dcm")


# ---- Character sets ----


@pytest.mark.parametrize(
    ("terms", "text"),
    [
        ("ISO_IR 100", "Schädel à 1 mm"),
        ("ISO_IR 101", "Łódź"),
        ("ISO_IR 126", "Θώρακας"),
        ("ISO_IR 127", "صدر"),
        ("ISO_IR 138", "חזה"),
        ("ISO_IR 144", "Голова"),
        ("ISO_IR 148", "Göğüs"),
        ("ISO_IR 166", "ศีรษะ"),
        ("ISO_IR 13", "ｱﾀﾏ"),
        ("ISO_IR 192", "頭部 Ü"),
        ("GB18030", "头部 CT"),
        ("GBK", "头部"),
        (["", "ISO 2022 IR 87"], "CT 頭部 1mm"),
        (["", "ISO 2022 IR 87", "ISO 2022 IR 159"], "頭 鷗 x"),
        (["ISO 2022 IR 13", "ISO 2022 IR 87"], "ｱﾀﾏ頭部ｱ"),
        (["", "ISO 2022 IR 149"], "CT 머리"),
        (["ISO 2022 IR 100", "ISO 2022 IR 144", "ISO 2022 IR 126"], "ä Голова Θ é"),
    ],
)
def test_descriptions_follow_their_character_set(terms, text):
    write("a/1", SERIES[0], SpecificCharacterSet=terms, SeriesDescription=text)
    write("a/2", SERIES[0], SeriesInstanceUID="4.5")
    assert pydicom.dcmread("a/1").SeriesDescription == text
    assert f'"{text}"' in notes("a")


def test_bytes_outside_the_character_set_are_marked():
    write("a/1", SERIES[0], SpecificCharacterSet="GBK", SeriesDescription=b"a\xffb\x1b[1m")
    write("a/2", SERIES[0], SeriesInstanceUID="4.5")
    assert '"a?b?[1m"' in notes("a")


# ---- Reading on demand ----


@pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
def test_opening_decodes_nothing_and_a_frame_needs_only_its_own_images():
    packed = dicom_writer.pixel_data(SERIES.reshape(-1, 5, 6), dicom_writer.RLE, 16)
    packed[5] = bytes(len(packed[5]))  # a slice of frame 1
    vectors = {"TimeSlotVector": np.repeat([1, 2, 3], 4).tolist(), "SliceVector": [1, 2, 3, 4] * 3}
    frames = SERIES.reshape(-1, 5, 6)
    write_values(frames, syntax=dicom_writer.RLE, PixelData=encapsulate(packed), **vectors)
    library, dataset = ctypes.CDLL(PROGRAM.parent / "libvoxmarch.so"), ctypes.c_void_p()
    assert library.vxm_dataset_open(b"a.dcm", None, ctypes.byref(dataset), None) == 0
    for frame in (2, 1, 0):
        volume = ctypes.c_void_p()
        status = library.vxm_dataset_read(dataset, 0, frame, ctypes.byref(volume), None)
        assert (status != 0) == (frame == 1)
        library.vxm_volume_destroy(volume)
    library.vxm_dataset_destroy(dataset)


def test_frames_keep_their_own_rescaling_and_can_be_stacked():
    path = write_classic(lambda t, z: {"ImageIndex": t, "RescaleSlope": t + 1})
    assert info(path, "--frame", 2)["max"] == 3 * int(SERIES[2].max())
    planar = write("b.dcm", SERIES[0], TimeSliceVector=[1, 2, 3, 4])
    assert_reads_as(SERIES[0], planar, "--order", "zyx")


# ---- The samples of faults ----


@pytest.mark.parametrize(
    "name",
    [
        "enhanced_frames_jumbled.dcm",
        "gated_spect.dcm",
        "seg_empty_frames_omitted.dcm",
        pytest.param("jpeg_2000_8_bits_in_16", marks=NEEDS_GDCM),
    ],
)
def test_a_sample_gives_its_row(name):
    rows = csv.DictReader(sample("faults/expected.tsv").read_text().splitlines(), delimiter="\t")
    right = next(row["right"] for row in rows if row["file"] == name)
    path = sample(f"faults/{name}")
    facts, means = info(path), voxels(path).mean(axis=(1, 2))
    found = [
        "dims " + "x".join(map(str, facts["dims"])),
        f"values {facts['min']:g}..{facts['max']:g}",
        "slice means " + ",".join(f"{mean:g}" for mean in means),
        *([f"frames {facts['frames']}"] if facts["frames"] > 1 else []),
    ]
    assert ", ".join(found) == right


@pytest.mark.parametrize(("name", "mode"), [("monochrome1", "dvr"), ("ct_high_padding", "mip")])
def test_a_sample_shows_its_subject_on_a_dark_ground(name, mode):
    words = ["--mode", mode] if mode == "mip" else []
    picture = render(sample(f"faults/{name}"), *words, "--size", "64x64", "--backend", "cpu")
    lit = np.abs(picture - picture[0, 0])[..., :3].max(axis=2) > 40
    assert 0.02 < lit.mean() < 0.7 and picture[lit][:, :3].std() > 5
