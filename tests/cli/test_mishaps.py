"""A full disk, a signal in mid-write, and an input that shrinks. mishap.c gives each its moment."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, read_png, run

VOLUME = "noise_64x64x64_uint8.raw"
OLD = b'{"version": 1, "volume": "the old output"}'  # a scene replaces nothing but a scene
PICTURE = [VOLUME, "--size=128x128", "--backend=cpu", "--tf=0:#0000ff:1,255:#ffff00:1"]
TURNTABLE = [*PICTURE, "--turntable=12", "-o"]
JOBS = {
    "out.png": [*PICTURE, "-o", "out.png"],
    "out.nrrd": ["convert", VOLUME, "out.nrrd"],
    "out.json": [*PICTURE, "--save-scene", "out.json"],
    "out.mp4": [*TURNTABLE, "out.mp4"],
    "out.gif": [*TURNTABLE, "out.gif"],
}
STOPS = {
    "Ctrl-C": {"signal": signal.SIGINT, "to_all": 1},
    "SIGTERM": {"signal": signal.SIGTERM},
    "SIGHUP": {"signal": signal.SIGHUP},
}


@pytest.fixture(autouse=True)
def _volume(tmp_path):
    np.random.default_rng(1).integers(0, 256, 64**3, "u1").tofile(tmp_path / VOLUME)


@pytest.fixture(params=JOBS)
def output(request):
    if "--turntable=12" in JOBS[request.param] and not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    Path(request.param).write_bytes(OLD)
    return request.param


@pytest.fixture(scope="session")
def suffer(tmp_path_factory):
    """Runs voxmarch with the mishaps that are named."""
    library = tmp_path_factory.mktemp("mishap") / "mishap.so"
    source = Path(__file__).with_name("mishap.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)

    def run_with(words, status, hangups=signal.SIG_DFL, **mishaps):
        def set_signals():
            signal.signal(signal.SIGHUP, hangups)

        variables = {**os.environ, "LD_PRELOAD": library}
        variables["ASAN_OPTIONS"] = "verify_asan_link_order=0"
        for name, value in mishaps.items():
            if value:
                variables[f"MISHAP_{name.upper()}"] = value if name == "shrink" else f"{value:d}"
        options = {"env": variables, "start_new_session": True, "preexec_fn": set_signals}
        return run(*words, "--quiet", status=status, **options).stderr

    return run_with


def assert_untouched(output):
    assert Path(output).read_bytes() == OLD
    assert sorted(os.listdir()) == [VOLUME, output]


@pytest.mark.parametrize("no_tmpfile", [False, True])
@pytest.mark.parametrize("stop", STOPS)
def test_a_request_to_stop_leaves_the_old_output(stop, no_tmpfile, output, suffer):
    message = suffer(JOBS[output], -STOPS[stop]["signal"], no_tmpfile=no_tmpfile, **STOPS[stop])
    assert message == "voxmarch: cancelled\n"
    assert_untouched(output)


def has_nameless_files():
    try:
        os.close(os.open(".", os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("no_tmpfile", [False, True])
def test_a_kill_leaves_the_old_output(no_tmpfile, output, suffer):
    suffer(JOBS[output], -signal.SIGKILL, signal=signal.SIGKILL, to_all=1, no_tmpfile=no_tmpfile)
    if no_tmpfile or not has_nameless_files():
        (leftover,) = Path().glob(".voxmarch-*.tmp")
        leftover.unlink()
    assert_untouched(output)


@pytest.mark.parametrize("no_tmpfile", [False, True])
def test_under_nohup_the_output_is_finished(no_tmpfile, output, suffer):
    os.chmod(output, 0o640)
    suffer(JOBS[output], 0, hangups=signal.SIG_IGN, signal=signal.SIGHUP, no_tmpfile=no_tmpfile)
    assert sorted(os.listdir()) == [VOLUME, output] and os.stat(output).st_mode & 0o777 == 0o640
    finished = Path(output).read_bytes()
    run(*JOBS[output])
    assert finished == Path(output).read_bytes() != OLD


@pytest.mark.parametrize(
    "stop", [*STOPS.values(), {"signal": signal.SIGKILL}], ids=[*STOPS, "kill"]
)
def test_each_frame_of_a_stopped_turntable_is_old_or_whole(stop, suffer):
    frames = [Path(f"out_{frame:03}.png") for frame in range(100)]
    for frame in frames:
        frame.write_bytes(OLD)
    suffer([*PICTURE, "--turntable=100", "-o", "out.png"], -stop["signal"], **stop)
    assert frames[-1].read_bytes() == OLD
    for frame in frames:
        assert frame.read_bytes() == OLD or read_png(frame).shape == (128, 128, 4)
    if stop["signal"] != signal.SIGKILL:
        assert len(os.listdir()) == len(frames) + 1


def on_a_full_disk(words, free_pages):
    """Runs on a small file system that only it sees, and brings back what that then holds."""
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rm", "true"]) != 0:
        pytest.skip("this user cannot mount a file system of its own")
    script = f"""here=$PWD; mkdir ../disk-$$; mount -t tmpfs -o size=1M none ../disk-$$ || exit 77
        mv ./* ../disk-$$; cd ../disk-$$
        head -c {free_pages * os.sysconf("SC_PAGESIZE")} /dev/zero >room
        cat /dev/zero >filler 2>/dev/null; rm room
        "$@"; status=$?; rm filler; cp -a . "$here"; exit $status"""
    command = ["unshare", "-rm", "sh", "-c", script, "sh", PROGRAM, *words, "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip(done.stderr)
    assert done.returncode == 1, done.stderr
    return done.stderr


FULL = "cannot write it: No space left on device; free some space\n"


@pytest.mark.parametrize("free_pages", [0, 1])
def test_a_full_disk_leaves_the_old_output(free_pages, output):
    fits = output == "out.json" or os.sysconf("SC_PAGESIZE") > 4096
    assert on_a_full_disk(JOBS[output], 0 if fits else free_pages) == f"voxmarch: {output}: {FULL}"
    assert_untouched(output)


def test_a_full_disk_stops_a_turntable():
    Path("out_000.png").write_bytes(OLD)
    assert on_a_full_disk([*TURNTABLE, "out.png"], 0) == f"voxmarch: out_000.png: {FULL}"
    assert_untouched("out_000.png")


def test_a_disk_that_is_found_full_only_at_the_end(output, suffer):
    assert suffer(JOBS[output], 1, late_full=1, no_tmpfile=1) == f"voxmarch: {output}: {FULL}"
    assert_untouched(output)


SHRANK = "it shrank or became unreadable while in use; try again once it is complete\n"


@pytest.mark.parametrize("output", ["out.png", "out.json", "out.mp4"], indirect=True)
def test_a_mapped_input_that_shrinks_is_named(output, suffer):
    assert suffer(JOBS[output], 1, shrink=VOLUME) == f"voxmarch: {Path(VOLUME).resolve()}: {SHRANK}"
    assert Path(output).read_bytes() == OLD
    if has_nameless_files():
        assert_untouched(output)


def test_a_data_file_that_shrinks_behind_its_header_is_named_once(suffer):
    with open("odd \x1b name.raw", "wb") as sparse:
        sparse.truncate(256**3)
    os.symlink("odd \x1b name.raw", "data.raw")
    header = "type: uint8\ndimension: 3\nsizes: 256 256 256\nencoding: raw\ndata file: data.raw"
    Path("v.nhdr").write_text(f"NRRD0004\n{header}\n")
    message = suffer(["info", "v.nhdr"], 1, shrink="data.raw")
    assert message == f"voxmarch: {Path.cwd()}/odd ? name.raw: {SHRANK}"


def test_a_full_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "info", VOLUME], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"cannot write to standard output" in done.stderr
