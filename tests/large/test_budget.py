"""Files past --memory stay on disk or are refused with a remedy, and converting them streams."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, SANITIZED, info, lopsided, psnr, render, run
from PIL import Image
from test_bricks import mpirun

sys.path += [str(ROOT / "tests" / name) for name in ("formats", "images")]
arrays, dicom, tiff = map(import_module, ("volume_writers", "dicom_writer", "tiff_writer"))

VALUES = lopsided((40, 50, 60)).astype("<i2")
UNIT = np.eye(4)
TIGHT = "--memory=200K"


def header(values, encoding="raw", sizes=""):
    """Of an odd length."""
    sizes = f"{sizes} {arrays.words(values.shape[::-1])}".split()
    text = (
        f"NRRD0004\ntype: {values.dtype.name}\ndimension: {len(sizes)}\nsizes: {' '.join(sizes)}\n"
        f"endian: {'big' if values.dtype.byteorder == '>' else 'little'}\nencoding: {encoding}\n"
    )
    return text + "#" * (3 - len(text) % 2) + "\n\n"


def unaligned(values):
    return arrays.save("odd.nrrd", header(values), values.tobytes())


def compressed(values):
    return arrays.save("v.nrrd", header(values, "gzip"), gzip.compress(values.tobytes(), 1))


def interleaved(values):
    return arrays.save(
        "v.nrrd", header(values, sizes="2"), np.stack([values, ~values], 3).tobytes()
    )


def tiff_stack(values):
    tiff.write_tiff("v.tif", values, strip_rows=64)
    return Path("v.tif")


def dicom_series(values):
    dicom.write_series("series", values)
    return Path("series")


def png_slices(values):
    os.mkdir("slices")
    for z, layer in enumerate(values):
        Image.fromarray(layer.astype("u2")).save(f"slices/{z}.png", compress_level=1)
    return Path("slices")


def raw_slabs(values):
    folder = Path(f"slabs_{arrays.words(values.shape[::-1], 'x')}_int16")
    folder.mkdir()
    for index, slab in enumerate(np.split(values, 2)):
        slab.tofile(folder / f"part{index}.raw")
    return folder


def file_list(values):
    return arrays.nrrd(values, UNIT, where="list")


def swapped_and_rescaled(values):
    return arrays.nifti(values - 7, UNIT, order=">", scaling=(1, 7))


HELD = [compressed, interleaved, file_list, tiff_stack, dicom_series, png_slices, raw_slabs]


def holds(values, path):
    return Path(path).read_bytes().endswith(values.tobytes())


def peak_mebibytes(*words):
    if SANITIZED or not shutil.which("/usr/bin/time"):
        pytest.skip("measuring memory needs GNU time and no sanitizer")
    two_cores = sorted(os.sched_getaffinity(0))[:2]  # each thread holds a piece
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", PROGRAM, *words],
        capture_output=True,
        check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, two_cores),
    )
    return int(done.stderr.split()[-1]) / 1024


@pytest.mark.parametrize("kind", ["<i2", ">u2", ">i4"])
def test_an_unaligned_array_stays_on_disk(kind):
    path = unaligned(VALUES.astype(kind))
    assert len(header(VALUES.astype(kind))) % 2 == 1
    assert info(path, TIGHT) == info(path)
    flags = [path, "--size=64x48", "--backend=cpu"]
    whole = render(*flags)
    assert np.ptp(whole[..., :3]) > 20 and psnr(render(*flags, TIGHT), whole) >= 48


@pytest.mark.parametrize("write", HELD)
def test_a_refusal_gives_a_command_that_works(write):
    path = write(VALUES)
    message = run("info", path, TIGHT, status=1).stderr
    assert all(part in message for part in ("234", "200", "raise --memory")), message
    assert message.rstrip().endswith(" --memory 200K")
    result = paste(message)
    assert holds(VALUES, result)
    assert info(result, TIGHT)["dims"] == [60, 50, 40]


def paste(message):
    """Runs a message's command in a shell, and returns the one file that it leaves."""
    before = set(os.listdir())
    (command,) = re.findall(r"^ +(voxmarch convert .*)$", message, re.MULTILINE)
    path = f"{PROGRAM.parent}:{os.environ['PATH']}"
    subprocess.run(command, shell=True, check=True, env={**os.environ, "PATH": path})
    (made,) = set(os.listdir()) - before
    return f"./{made}"


@pytest.mark.parametrize("name", ["it's $HOME; `true` *.nrrd", "-dash.nrrd", ".nrrd"])
def test_the_command_quotes_names_and_keeps_flags(name):
    interleaved(VALUES).rename(name)
    message = run("info", f"./{name}", "--channel=1", TIGHT, status=1).stderr
    assert holds(~VALUES, paste(message))


def test_the_command_keeps_a_raw_shape():
    arrays.save("scan.gz", gzip.compress(VALUES.astype(">i2").tobytes()))
    flags = ["--dims=60x50x40", "--type=int16", "--endian=big", "--spacing=1,2,3.5", TIGHT]
    result = paste(run("info", "scan.gz", *flags, status=1).stderr)
    assert holds(VALUES, result) and info(result)["spacing"] == [1, 2, 3.5]


@pytest.mark.parametrize("name", arrays.FORMS)
def test_every_form_converts_with_no_memory(name):
    values = VALUES[15:20]
    run("convert", arrays.FORMS[name].write(values, UNIT), "out.raw", "--memory=0")
    assert Path("out.raw").read_bytes() == values.tobytes()


@pytest.mark.parametrize("write", [*HELD, unaligned, swapped_and_rescaled])
def test_converting_holds_a_small_part(write):
    values = np.add.outer(np.arange(192, dtype="<i2"), np.indices((512, 512), "<i2")[0])
    assert peak_mebibytes("convert", write(values), "out.raw", "--memory=32M") < 32  # of 96
    assert Path("out.raw").read_bytes() == values.tobytes()
    shutil.rmtree(Path.cwd())


def test_rendering_holds_little_more_than_the_budget():
    """Choosing a smooth field's look reads voxels all over the file."""
    path = Path("waves_1024x1024x128_uint16.raw")  # 256 MiB
    subprocess.run([sys.executable, ROOT / "tests/bench/make_waves.py", path], check=True)
    flags = ["--memory=32M", "--backend=cpu", "--size=64x48", "-o", "out.png"]
    assert peak_mebibytes(path, *flags) < 72
    path.unlink()


def test_guessing_a_shape_holds_a_small_part():
    with open("scan", "wb") as sparse:
        sparse.truncate(512 << 20)
    assert peak_mebibytes("info", "scan", "--dims=1024x1024x512", "--memory=96M") < 96


def test_a_failed_conversion_leaves_nothing():
    path = compressed(VALUES)
    path.write_bytes(path.read_bytes()[:-20])
    run("convert", path, "out.nrrd", TIGHT, status=1)
    assert os.listdir() == [path.name]


@pytest.mark.parametrize(("write", "notes"), [(compressed, 1), (unaligned, 0)])
def test_a_team_is_told_when_each_rank_reads_all(write, notes):
    done = mpirun([2, str(write(VALUES)), "--size=40x30", "--backend=cpu", "-o", "out.png"])
    assert done.returncode == 0 and done.stderr.count("every rank reads all") == notes, done.stderr
