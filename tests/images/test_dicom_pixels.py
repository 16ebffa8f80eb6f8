"""DICOM: transfer syntaxes, sample formats, damaged files and the decoder process."""

import ctypes
import os
import shutil
import subprocess
from pathlib import Path

import dicom_writer as dicom
import numpy as np
import pytest
from dicom_writer import Fragments, write_dicom, write_series
from harness import PROGRAM, SANITIZED, info, run
from image_checks import assert_every_cut_is_refused, assert_reads_as, noise, refusal, voxels

HELPER = PROGRAM.parent / "voxmarch-dicom"
JPEGS = [dicom.JPEG_LOSSLESS, dicom.JPEG_LS, dicom.JPEG_2000]


@pytest.fixture(params=dicom.LOSSLESS)
def syntax(request):
    if request.param in JPEGS:
        request.getfixturevalue("_gdcm")
    return request.param


@pytest.fixture
def _gdcm():
    if not HELPER.exists():
        pytest.skip("this build has no GDCM")


@pytest.mark.parametrize("kind", ["u1", "u2", "i2"])
def test_a_series_and_a_multiframe_file_read_exactly(syntax, kind):
    volume = noise(kind)
    write_series("series", volume, syntax)
    assert_reads_as(volume, "series")
    assert_reads_as(volume, write_dicom("frames.dcm", volume, syntax, slice_spacing=1))
    assert run("info", "series").stderr == ""


@pytest.mark.parametrize("syntax", [dicom.IMPLICIT, dicom.BIG_ENDIAN, dicom.RLE])
@pytest.mark.parametrize("kind", ["i1", "u4", "i4"])
def test_other_integer_types(syntax, kind):
    assert_reads_as(noise(kind), write_dicom("a.dcm", noise(kind), syntax))


def test_float_pixels():
    volume = noise("f4")
    assert_reads_as(
        volume, write_dicom("a.dcm", volume, pixels=None, float_pixels=volume.tobytes())
    )


def test_single_bits_run_on_from_frame_to_frame():
    mask = noise("u1") & 1
    packed = np.packbits(mask.ravel(), bitorder="little").tobytes()
    assert_reads_as(mask, write_dicom("a.dcm", mask, bits_allocated=1, pixels=packed))


@pytest.mark.parametrize("kind", ["u2", "i2"])
def test_twelve_bits_stored_in_sixteen(syntax, kind):
    volume = noise(kind) >> 4
    stored = volume & 0x0FFF if syntax in JPEGS else volume & 0x0FFF | 0x5000
    assert_reads_as(volume, write_dicom("a.dcm", stored.astype(kind), syntax, bits_stored=12))


def test_stored_bits_at_the_high_end():
    volume = noise("i2")
    assert_reads_as(volume >> 4, write_dicom("a.dcm", volume, bits_stored=12, high_bit=15))


def test_colours_are_channels(syntax):
    if syntax == dicom.JPEG_LOSSLESS:
        pytest.skip("the test's encoder writes one component")
    volume = noise("u1", (3, 9, 11, 3))
    write_dicom("a.dcm", volume, syntax)
    assert info("a.dcm")["channels"] == 3
    assert_reads_as(volume[..., 2], "a.dcm", "--channel", 2)


def test_planar_colours():
    volume = noise("u1", (3, 9, 11, 3))
    write_dicom("a.dcm", volume, planar=1, pixels=volume.transpose(0, 3, 1, 2).tobytes())
    assert_reads_as(volume[..., 1], "a.dcm", "--channel", 1)


@pytest.mark.usefixtures("_gdcm")
def test_lossy_jpeg():
    volume = noise("u1", (2, 16, 24))
    assert np.abs(voxels(write_dicom("a.dcm", volume, dicom.JPEG)).astype(int) - volume).max() <= 3


@pytest.mark.usefixtures("_gdcm")
@pytest.mark.parametrize("syntax", JPEGS)
def test_frames_in_several_fragments(syntax):
    volume = noise()
    frames = dicom.pixel_data(volume, syntax, 16)
    pieces = Fragments(frame[i : i + 50] for frame in frames for i in range(0, len(frame), 50))
    assert_reads_as(volume, write_dicom("a.dcm", volume, syntax, pixels=pieces))


@pytest.mark.parametrize("syntax", [dicom.IMPLICIT, dicom.EXPLICIT, dicom.BIG_ENDIAN])
def test_files_without_a_preamble(syntax):
    write_series("series", noise(), syntax, preamble=False)
    assert_reads_as(noise(), "series")


def test_a_file_that_declares_the_wrong_syntax():
    path = write_dicom("a.dcm", noise(), dicom.IMPLICIT)
    declared = [dicom.encode({"syntax": s}, dicom.EXPLICIT) for s in dicom.LOSSLESS[:2]]
    path.write_bytes(path.read_bytes().replace(*declared))
    assert_reads_as(noise(), path)


@pytest.mark.parametrize("items", [1, 2])
def test_an_icon_and_references_are_not_the_image(syntax, items):
    other = [{"rows": 2, "columns": 2, "position": (9, 9, 9), "slope": 7, "pixels": bytes(8)}]
    write_series("series", noise(), syntax, icon=other * items, references=other * items)
    assert_reads_as(noise(), "series")
    assert info("series")["max"] == noise().max()


def test_every_cut_is_refused(syntax):
    path = write_dicom("cut.dcm", noise(), syntax, references=[{"rows": 1}, {"rows": 2}])
    assert_every_cut_is_refused(path)


def test_a_cut_slice_is_named_even_at_the_end_of_its_series():
    assert_every_cut_is_refused(write_series("series", noise())[-1], "series", first=132, cuts=60)


@pytest.mark.parametrize("syntax", [dicom.RLE, *JPEGS], indirect=True)
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_cut_frame_in_a_whole_file(syntax, share):
    frame = dicom.pixel_data(noise()[:1], syntax, 16)[0]
    write_dicom("a.dcm", noise()[:1], syntax, pixels=Fragments([frame[: int(len(frame) * share)]]))
    assert "cut short or corrupt" in refusal("a.dcm")


@pytest.mark.parametrize("syntax", JPEGS, indirect=True)
@pytest.mark.parametrize("share", [0.7, 0.9])
def test_a_frame_that_ends_early_but_has_its_end_marker(syntax, share):
    volume = noise(shape=(1, 30, 30))
    frame = dicom.pixel_data(volume, syntax, 16)[0]
    short = frame[: int(len(frame) * share)] + b"\xff\xd9"
    write_dicom("a.dcm", volume, syntax, pixels=Fragments([short]))
    assert "corrupt" in refusal("a.dcm")


@pytest.mark.parametrize("syntax", JPEGS, indirect=True)
def test_garbled_frames_give_at_most_one_line(syntax):
    generator = np.random.default_rng(2)
    for _ in range(20):
        frame = np.frombuffer(dicom.pixel_data(noise()[:1], syntax, 16)[0], "u1").copy()
        frame[generator.integers(2, 70, 3)] = generator.integers(0, 256, 3)
        write_dicom("series/a", noise()[:1], syntax, pixels=Fragments([frame.tobytes()]))
        done = subprocess.run([PROGRAM, "info", "series"], capture_output=True, text=True)
        assert done.returncode in (0, 1)
        assert len(done.stderr.splitlines()) == done.returncode, done.stderr


@pytest.mark.parametrize("syntax", JPEGS, indirect=True)
@pytest.mark.parametrize("lie", [{"rows": 5}, {"rows": 11, "columns": 9}, {"bits_allocated": 8}])
def test_a_compressed_image_of_another_shape(syntax, lie):
    assert "header describes" in refusal(write_dicom("a.dcm", noise(), syntax, **lie))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"rows": 30000, "columns": 30000}, "pixel data has 792 bytes"),
        ({"rows": 5}, "pixel data has 792 bytes"),
        ({"rows": 0}, "empty"),
        ({"frames": 2e9}, "past the limits"),
        ({"bits_allocated": 24}, "24 bits"),
        ({"position": "1\\two\\3"}, "(0020,0032)"),
        ({"pixels": None}, "no pixels"),
        ({"frame_groups": [{}, {}]}, "describes only 2"),
        ({"syntax": dicom.RLE, "frames": 5}, "holds 4 frames"),
        ({"syntax": dicom.RLE, "rows": 30000, "columns": 30000}, "too short"),
        ({"syntax": f"{dicom.IMPLICIT}.4.100", "pixels": Fragments([b"ab"])}, "1.2.4.100"),
    ],
)
def test_a_wrong_header_is_explained(given, cause):
    assert cause in refusal(write_dicom("a.dcm", noise(), **given))


def test_sequences_nested_without_end():
    nest = []
    for _ in range(40):
        nest = [{"shared_groups": nest}]
    assert "nest" in refusal(write_dicom("a.dcm", noise(), shared_groups=nest))


def run_copy(helper_script=None, helper_folder="bin"):
    """Opens a compressed series with a copy of voxmarch, and GDCM's helper or a stand-in."""
    write_series("series", noise(shape=(2, 600, 600)), dicom.JPEG_2000)
    for folder in ("bin", helper_folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(PROGRAM, "bin")
    helper = Path(shutil.copy(HELPER, helper_folder))
    if helper_script:
        helper.write_text(f"#!/bin/sh\n{helper_script}\n")
    return subprocess.run(["bin/voxmarch", "info", "series"], capture_output=True, text=True)


@pytest.mark.usefixtures("_gdcm")
def test_the_helper_is_found_in_a_moved_installation():
    assert run_copy(helper_folder="libexec/voxmarch").returncode == 0


@pytest.mark.usefixtures("_gdcm")
@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo noise; echo noise >&2; kill -KILL $$", "decoder crashed"), ("exit 127", "libgdcm")],
)
def test_the_death_of_the_helper_is_a_file_error(script, cause):
    done = run_copy(script)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr and "series: IM" in done.stderr


@pytest.mark.usefixtures("_gdcm")
@pytest.mark.skipif(SANITIZED, reason="Python cannot load a sanitized library")
@pytest.mark.parametrize("cancel", [False, True])
def test_the_shared_library_leaves_no_process_or_file_open(cancel):
    @ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_double)
    def progress(_, stage, fraction):
        return not (cancel and stage == b"reading slices" and fraction > 0)

    cancelled, report = 8, (ctypes.c_void_p * 512)(ctypes.cast(progress, ctypes.c_void_p))
    write_series("series", noise(shape=(64, 128, 128)), dicom.JPEG_2000)
    library, volume = ctypes.CDLL(PROGRAM.parent / "libvoxmarch.so"), ctypes.c_void_p()
    open_before = os.listdir("/proc/self/fd")
    status = library.vxm_volume_open(b"series", None, ctypes.byref(volume), report)
    assert status == (cancelled if cancel else 0)
    library.vxm_volume_destroy(volume)
    assert os.listdir("/proc/self/fd") == open_before
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_voxmarch_starts_without_gdcm_and_libtiff():
    loaded = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in loaded and "gdcm" not in loaded and "libtiff" not in loaded
