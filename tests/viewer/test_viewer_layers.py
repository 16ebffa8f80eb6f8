"""The lists of layers and of labels, and what the slices and the probe make of them."""

import shlex
from pathlib import Path

import nibabel
import numpy as np
import tifffile
from drag_and_drop import drop
from harness import lopsided, psnr
from window_checks import assert_shows_its_command, copied_command, flag, pixels, seen, submit

EYE, SWATCH, NAME, CROSS = 0.04, 0.12, 0.5, 0.96  # across a row


def write_nifti(name, voxels, intent="none"):
    image = nibabel.Nifti1Image(voxels.T, np.eye(4))
    image.header.set_intent(intent)
    image.to_filename(name)
    return name


def write_scan_and_labels():
    labels = np.zeros((20, 24, 32), "u1")
    labels[5:15, 6:18, 4:14], labels[5:15, 6:18, 18:28] = 1, 100
    Path("names.txt").write_text('1 255 0 0 1 1 1 "spleen"\n100 0 255 0 1 1 1 "liver"\n')
    scan = write_nifti("scan.nii", lopsided((20, 24, 32)).astype("f4"))
    return scan, write_nifti("organs.nii", labels, "label")


def green(picture):
    return np.sum(picture[..., 1] > picture[..., [0, 2]].max(axis=2) + 60)


def test_labels_are_found_hidden_and_probed(show, backend):
    window = show(*write_scan_and_labels(), "--label-colors", "names.txt", backend=backend)
    both, loaded = seen(window), window.state["bytes_loaded"]
    tinted = green(pixels(window, "slice 0"))
    assert green(both) > 1000 and tinted > 1000
    assert_shows_its_command(window)
    news = window.hover(*window.at("slice 0", 0.3))["news"]
    assert news.startswith("scan: ") and "organs: liver (100)" in news

    window.click(window.at("layer 1", NAME))
    window.click("Find")
    window.enter("LIV")
    assert window.state["labels_found"] == 1
    window.click(window.at("label 0", EYE))
    assert green(seen(window)) < green(both) / 10 and green(pixels(window, "slice 0")) < tinted / 5
    assert flag(window, "--show") == "1"
    assert_shows_its_command(window)
    window.keys("ctrl+z")
    assert np.array_equal(both, seen(window)) and window.state["bytes_loaded"] == loaded

    window.click(window.at("label opacity", 0.1))
    faint = seen(window)
    assert psnr(both, faint) < 30
    submit(window, "ctrl+shift+s", "view")
    window.click("None")
    submit(window, "ctrl+o", "view.json")
    assert np.array_equal(faint, seen(window))


def test_layers_are_added_dropped_and_removed(show, display):
    scan, labels = write_scan_and_labels()
    window = show(scan)
    alone = seen(window)
    window.click("Add a layer")
    window.enter(labels)
    window.keys("Escape")  # any note
    assert "label 1" in window.state["places"] and psnr(alone, seen(window)) < 30
    window.click(window.at("layer 1", CROSS))
    assert np.array_equal(alone, seen(window))
    window.hover(*window.at("layer 0"))
    drop(display, int(window.id), Path(labels))
    window.settle()
    assert flag(window, "--layer").endswith(labels) and scan in window.title()


def test_channels_open_with_their_own_eyes_colours_and_contrast(show):
    first = lopsided((20, 24, 32)).astype("u1")
    stack = np.stack([first, first[:, ::-1, ::-1]], axis=1)
    tifffile.imwrite("cells.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    window = show("cells.tif", size=(1100, 800))
    both, loaded = seen(window), window.state["bytes_loaded"]
    assert_shows_its_command(window)
    window.click(window.at("layer 1", EYE))
    assert seen(window).sum() < 0.9 * both.sum() and window.state["bytes_loaded"] == loaded
    assert_shows_its_command(window)

    window.click(window.at("layer 0", SWATCH))
    window.click(window.at("picker", 0.97, 0.55))
    window.click(window.at("view", 0.9, 0.9))
    window.drag(window.at("contrast", 0.01), window.at("contrast", 0.2))
    window.click(window.at("density", 0.7))
    words = shlex.split(copied_command(window))
    assert float(words[words.index("--density") + 1]) > 2
    assert float(flag(window, "--range").split(",")[0]) > 10
    assert_shows_its_command(window)
    window.keys(*["ctrl+z"] * 4)
    assert np.array_equal(both, seen(window))


def test_the_last_of_200000_labels_is_found(show):
    ids = np.arange(1, 200001, dtype="i4").reshape(50, 50, 80)
    window = show(write_nifti("cells.nii", ids, "label"), size=(800, 600))
    assert window.state["labels_found"] == 200000
    assert sum(name.startswith("label ") for name in window.state["places"]) < 20
    window.click("Find")
    window.enter("200000")
    window.click(window.at("label 0", EYE))
    assert flag(window, "--show") == "1-199999"
