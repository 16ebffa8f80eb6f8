"""DICOM: geometry, rescaling, time frames, and what else a folder holds."""

import itertools
import shutil
from pathlib import Path

import dicom_writer as dicom
import numpy as np
import pytest
from dicom_writer import write_attributes, write_dicom, write_series
from harness import info, lopsided, psnr, run
from image_checks import affine, assert_reads_as, lopsided_picture, noise, notes, picture, refusal

RAS_TO_LPS = np.diag([-1, -1, 1])


def at_heights(*heights):
    return [(0, 0, z) for z in heights]


def enhanced(path, images, groups, **shared):
    measures = {"pixel_measures": [{"pixel_spacing": (1, 1)}]}
    orientation = {"plane_orientation": [{"orientation": (1, 0, 0, 0, 1, 0)}]}
    absent = dict.fromkeys(["position", "orientation", "pixel_spacing"])
    shared_groups = [measures | orientation | shared]
    return write_dicom(path, images, shared_groups=shared_groups, frame_groups=groups, **absent)


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))))
def test_every_storage_order_gives_one_picture(axes):
    """The stored columns, rows and slices run along these axes of RAS, forward or backward."""
    spacing, reference = np.array([1, 1.5, 2]), lopsided_picture("1,1.5,2")
    assert reference[..., :3].std() > 10
    for signs in [(1, 1, 1), (-1, 1, 1), (1, -1, -1), (-1, -1, -1)]:
        stored = lopsided().astype("u2").T.transpose(axes)[:: signs[0], :: signs[1], :: signs[2]].T
        directions = [RAS_TO_LPS[axis] * sign for axis, sign in zip(axes, signs, strict=True)]
        write_series(
            folder := "stored" + "".join(map(str, signs)),
            stored,
            places=[directions[2] * spacing[axes[2]] * z for z in range(len(stored))],
            orientation=directions[:2],
            pixel_spacing=(spacing[axes[1]], spacing[axes[0]]),
        )
        assert psnr(picture(folder), reference) > 45


def test_positions_and_not_thickness_give_the_spacing():
    places = [(10, 20, 30 + 2.5 * z) for z in range(4)]
    write_series("a", noise(), places=places, thickness=5, slice_spacing=7, pixel_spacing=(2, 0.5))
    expected = [[-0.5, 0, 0, -10], [0, -2, 0, -20], [0, 0, 2.5, 30], [0, 0, 0, 1]]
    np.testing.assert_allclose(affine("a"), expected)


def test_gantry_tilt_is_in_the_affine():
    write_series("a", noise(), places=at_heights(0, 5, 10, 15), orientation=(1, 0, 0, 0, 0.8, -0.6))
    expected = [[-1, 0, 0], [0, -0.8, 0], [0, -0.6, 5]]
    np.testing.assert_allclose(affine("a")[:3, :3], expected, atol=1e-9)
    assert info("a")["spacing"] == pytest.approx([1, 1, 4])
    assert_reads_as(noise(), "a")
    assert notes("a") == ""


def test_decimal_commas_and_blanks():
    write_dicom("a.dcm", noise()[:1], pixel_spacing=" 0,5 \\0,25", thickness="+2,5e0", slope="")
    assert info("a.dcm")["spacing"] == [0.25, 0.5, 2.5]


def test_one_rescaling_keeps_the_stored_type():
    write_series("a", noise(), slope=2, intercept=-1024)
    facts = info("a")
    assert (facts["type"], facts["max"]) == ("uint16", 2 * int(noise().max()) - 1024)


def test_a_slope_for_each_slice():
    volume = noise("i2")
    for z in range(4):
        write_dicom(f"a/{z}", volume[z : z + 1], position=(0, 0, z), slope=2**-z, intercept=z)
    z = np.arange(4.0)[:, None, None]
    assert_reads_as(volume * 2**-z + z, "a")


def test_a_missing_slice_is_interpolated_and_named():
    volume = noise(shape=(7, 9, 11)) & 0xFFFE
    write_series("a", volume)[3].unlink()
    volume[3] = volume[2] // 2 + volume[4] // 2
    assert_reads_as(volume, "a")
    assert "unevenly spaced, from 1 to 2 mm" in notes("a")


def test_thin_and_thick_slices_are_resampled_to_the_thin():
    heights = np.array([0, 1, 2, 3, 7, 11, 15])
    write_series(
        "a",
        (100 * heights[:, None, None] + np.zeros((3, 3))).astype("u2"),
        places=at_heights(*heights),
    )
    assert_reads_as(100 * np.arange(16)[:, None, None] + np.zeros((3, 3)), "a")
    assert info("a")["spacing"][2] == 1


@pytest.mark.parametrize(
    ("second", "note"), [((0, 0, 1.001), ""), ((0, 0, 1.05), "unevenly"), ((3, 0, 1), "sideways")]
)
def test_small_irregularities_are_named_but_rounding_is_not(second, note):
    write_series("a", noise(), places=[(0, 0, 0), second, (0, 0, 2), (0, 0, 3)])
    assert_reads_as(noise(), "a")
    assert note in notes("a") and bool(note) == bool(notes("a"))


def test_a_far_outlier_does_not_fill_the_memory():
    write_series("a", noise(), places=at_heights(0, 1, 2, 1e9))
    assert info("a")["dims"][2] <= 32


@pytest.mark.parametrize("position", [None, (0, 0, 0)])
def test_slices_without_positions_go_by_number(position):
    for z in range(4):
        write_dicom(f"a/{9 - z}", noise()[z : z + 1], position=position, instance=z, thickness=3)
    assert_reads_as(noise(), "a")
    assert info("a")["spacing"][2] == 3 and "stacked by number" in notes("a")


def test_slice_location_stands_in_for_positions():
    for z in range(4):
        write_dicom(f"a/{z}", noise()[z : z + 1], position=None, location=-2 * z)
    assert_reads_as(noise()[::-1], "a")
    assert info("a")["spacing"][2] == 2


def test_a_dose_grid_is_placed_by_its_offsets():
    write_dicom("a.dcm", noise("u4"), position=(0, 0, 50), grid_offsets=(0, -2, -4, -6))
    assert_reads_as(noise("u4")[::-1], "a.dcm")
    assert affine("a.dcm")[2].tolist() == [0, 0, 2, 44]


def test_an_enhanced_file_with_time_frames_and_rescaling_for_each_image():
    series = noise("u1", (2, 4, 9, 11))
    order = [(t, z) for z in (2, 0, 3, 1) for t in (1, 0)]
    groups = [
        {
            "plane_position": [{"position": (0, 0, 3 * z)}],
            "frame_content": [{"time_index": t + 1}],
            "rescaling": [{"slope": z + 1, "intercept": 0}],
        }
        for t, z in order
    ]
    enhanced("a.dcm", np.array([series[at] for at in order]), groups)
    assert (info("a.dcm")["frames"], info("a.dcm")["spacing"]) == (2, [1, 1, 3])
    assert_reads_as(series[1] * np.arange(1, 5)[:, None, None], "a.dcm", "--frame", 1)


@pytest.mark.parametrize("label", ["time_point", "echo", "instance"])
def test_repeated_positions_are_frames(label):
    series = noise(shape=(3, 4, 9, 11))
    for t, folder in enumerate("zxy"):
        write_series(f"a/{folder}", series[t], **{label: t + 1})
    assert info("a")["frames"] == 3 and "--frame" in notes("a")
    assert_reads_as(series[2], "a", "--frame", 2)
    assert "no frame 3" in refusal("a", "--frame", 3)


def test_a_frame_that_lacks_a_slice_does_not_borrow_one():
    series = noise(shape=(2, 4, 9, 11))
    write_series("a/1", series[0], time_point=1)[3].unlink()
    write_series("a/2", series[1], time_point=2)
    assert_reads_as(series[0][:3], "a")
    assert_reads_as(series[1], "a", "--frame", 1)
    assert "lack slices" in notes("a")


def test_copies_are_not_frames():
    write_series("a/first", noise())
    shutil.copytree("a/first", "a/second")
    assert info("a")["frames"] == 1 and "copies" in notes("a")


def test_several_series_are_listed_and_the_longest_is_read():
    short, long = noise(shape=(2, 5, 6)), noise(shape=(5, 9, 11))
    write_series("a/z", short, series_uid="1.1", series_number=2, description="scout \x1b[31m")
    write_series("a/y/x", long, series_uid="1.2", series_number=10, description="bone")
    assert_reads_as(long, "a")
    assert_reads_as(short, "a", "--series", 0)
    assert '--series 0: 2 images of 6x5, CT, number 2, "scout ?[31m"' in notes("a")
    assert "from 0 to 1" in refusal("a", "--series", 2)


def test_a_localizer_inside_a_series_is_set_apart():
    write_series("a", noise())
    write_dicom("a/localizer", noise()[:1], orientation=(0, 1, 0, 0, 0, -1))
    assert_reads_as(noise(), "a")
    assert "holds 2 series" in notes("a")


def test_stray_files_are_skipped():
    write_series("a/Übersicht 1", noise())
    write_attributes("a/DICOMDIR", {"object_class": "1.2.840.10008.1.3.10"})
    write_attributes("a/report", {"object_class": "1.2.840.10008.5.1.4.1.1.88.11"})
    damaged = write_dicom("a/other", noise(), series_uid="9.9")
    damaged.write_bytes(damaged.read_bytes()[:-9])
    Path("a/notes.txt").write_text("a scan")
    Path("a/empty").touch()
    Path("a/.hidden").write_text("unseen")
    Path("a/loop").symlink_to(".")
    for opened in ("a", "a/", "a/DICOMDIR"):
        assert_reads_as(noise(), opened)
    assert "skipped 4 files" in notes("a")


def test_no_slice_is_overwritten():
    first = write_series("a", noise())[0].rename("a/slice.raw")
    assert "is an input" in run("convert", "a", first, status=1).stderr


def test_a_folder_with_no_image_says_so():
    write_attributes("a/plan", {"object_class": "1.2.840.10008.5.1.4.1.1.481.5"}, dicom.IMPLICIT)
    assert "plan: it holds no pixels" in refusal("a")
