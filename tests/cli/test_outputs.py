"""Outputs that are no plain new file: closed streams, descriptors, pipes, terminals and links."""

import gzip
import io
import json
import os
import pty
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, psnr, read_png, run

VOLUME = "noise_48x48x48_uint8.raw"
PICTURE = [VOLUME, "--size=200x200", "--backend=cpu", "--tf=0:#0000ff:1,255:#ffff00:1"]
VIDEO = [*PICTURE, "--size=32x32", "--background=transparent", "--turntable=3", "-o"]
JOBS = {
    "out.png": [*PICTURE, "-o"],
    "out.nrrd": ["convert", VOLUME],
    "out.json": [*PICTURE, "--save-scene"],
}
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


@pytest.fixture(autouse=True)
def _volume(tmp_path):
    np.random.default_rng(1).integers(0, 256, 48**3, "u1").tofile(tmp_path / VOLUME)


def shell(redirections, *words, status=0, **options):
    """Runs voxmarch with a shell's redirections. What it prints stays bytes."""
    command = ["sh", "-c", f'exec "$@" {redirections}', "sh", PROGRAM, *words]
    done = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert done.returncode == status, done.stderr
    return done


def assert_holds(content, name):
    """It is what the job writes to an ordinary file. A scene in no folder names a whole path."""
    run(*JOBS[name], name)
    expected = Path(name).read_bytes()
    if name == "out.json":
        assert json.loads(content) == {**json.loads(expected), "volume": os.path.realpath(VOLUME)}
    else:
        assert content == expected


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", ">&- 2>&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize("name", [*JOBS, pytest.param("out.mp4", marks=needs_ffmpeg)])
def test_closed_streams_change_no_output(name, closed):
    words = [*JOBS.get(name, VIDEO), name]
    run(*words)
    expected = Path(name).read_bytes()
    Path(name).write_bytes(b"")
    shell(closed, *words)
    assert Path(name).read_bytes() == expected


@pytest.mark.parametrize(
    "words",
    [["info", VOLUME], ["presets"], ["--help"], ["--version"], *([*j, "-"] for j in JOBS.values())],
    ids=["info", "presets", "help", "version", *JOBS],
)
def test_a_result_for_a_closed_standard_output_is_an_error(words):
    assert b"cannot write" in shell(">&-", *words, status=1).stderr
    shell("<&- >&- 2>&-", *words, status=1)


@pytest.mark.parametrize(
    ("path", "redirection"), [("/dev/stdin", "<&-"), ("/dev/fd/7", ""), ("/dev/fd/7", "7<old")]
)
def test_a_descriptor_that_is_not_open_for_writing(path, redirection):
    Path("old").write_bytes(b"old")
    assert b"closed" in shell(redirection, *PICTURE, "-o", path, status=1).stderr
    assert Path("old").read_bytes() == b"old"


@pytest.mark.parametrize("name", JOBS)
def test_a_dash_is_standard_output(name):
    content = shell("", *JOBS[name], "-").stdout
    assert os.listdir() == [VOLUME]
    assert_holds(content, name)


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize(
    "path", ["/dev/stdout", "/dev/fd/5", "/proc/self/fd/5", "/proc/thread-self/fd/1", "a", "fds/5"]
)
def test_a_descriptor_is_appended_to(path, name):
    os.symlink("b", "a")
    os.symlink("/dev/stdout", "b")
    os.symlink("/dev/fd", "fds")
    Path("log").write_bytes(b"before")
    shell(">>log 5>&1", *JOBS[name], path)
    log = Path("log").read_bytes()
    assert log.startswith(b"before")
    assert_holds(log[6:], name)


def test_a_descriptor_keeps_its_offset():
    with open("shared", "w+b", buffering=0) as file:
        os.unlink("shared")
        file.write(b"head" + bytes(5000))
        file.seek(4)
        shell("", *JOBS["out.json"], f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
        end = file.tell()
        file.seek(0)
        content = file.read()
    assert content == b"head" + content[4:end] + bytes(5004 - end)
    assert_holds(content[4:end], "out.json")


def test_a_descriptor_of_another_process_loses_nothing():
    with open("log", "ab", buffering=0) as log:
        log.write(b"before")
        run(*JOBS["out.json"], f"/proc/{os.getpid()}/fd/{log.fileno()}")
    assert_holds(Path("log").read_bytes().removeprefix(b"before"), "out.json")
    assert Path("log").read_bytes().startswith(b"before")


def test_a_socket_that_does_not_block():
    ours, theirs = socket.socketpair()
    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    theirs.setblocking(False)
    with ours, subprocess.Popen([PROGRAM, *JOBS["out.nrrd"], "-"], stdout=theirs) as writer:
        theirs.close()
        content = b"".join(iter(lambda: ours.recv(512), b""))
    assert writer.returncode == 0
    assert_holds(content, "out.nrrd")


@pytest.mark.parametrize("name", JOBS)
def test_a_named_pipe_stays_one(name):
    os.mkfifo("pipe")
    with open("copy", "wb") as copy, subprocess.Popen(["cat", "pipe"], stdout=copy) as reader:
        try:
            run(*JOBS[name], "pipe")
            reader.wait(60)
        finally:
            reader.kill()
    assert Path("pipe").is_fifo()
    assert_holds(Path("copy").read_bytes(), name)


def test_a_pipe_that_nobody_reads_does_not_hold_up_a_signal():
    words = [PROGRAM, "convert", "big_256x256x64_uint8.raw", "-"]
    Path(words[2]).write_bytes(bytes(4 << 20))
    with subprocess.Popen(words, stdout=subprocess.PIPE) as writer:
        writer.stdout.read(1000)
        writer.terminate()
        assert writer.wait(60) == -signal.SIGTERM


def test_notes_stay_out_of_a_picture():
    content = shell("2>&1", VOLUME, "--size=8x8", "-o", "-").stdout
    assert read_png(io.BytesIO(content)).shape == (8, 8, 4)


def test_a_terminal_gets_text_but_nothing_binary():
    master, terminal = pty.openpty()
    name = os.ttyname(terminal)
    for words in ([*PICTURE, "-o", "-"], [*PICTURE, "-o", name], ["convert", VOLUME, "-"]):
        assert b"terminal" in shell(f">{name}", *words, status=2).stderr
    shell(f">{name}", *JOBS["out.json"], "-")
    assert os.read(master, 1) == b"{"
    os.close(master)
    os.close(terminal)


@pytest.mark.parametrize("name", JOBS)
def test_a_dangling_link_is_followed(name):
    os.makedirs("links/far")
    os.symlink("next", f"links/{name}")
    os.symlink(f"far/{name}", "links/next")
    run(*JOBS[name], f"links/{name}")
    assert Path("links", name).is_symlink() and Path("links/next").is_symlink()
    run(f"links/far/{name}", "--size=8x8", "-o", "again.png")


@pytest.mark.parametrize(("target", "cause"), [("absent/a.png", "its folder"), ("a.png", "links")])
def test_a_link_that_leads_nowhere(target, cause):
    os.symlink(target, "a.png")
    assert cause in run(*PICTURE, "-o", "a.png", status=1).stderr
    assert os.readlink("a.png") == target


@pytest.mark.parametrize("path", ["-", "/dev/null", "/dev/fd/%d", "pipe.png", "link.png"])
def test_numbered_frames_need_files(path):
    os.mkfifo("pipe.png")
    os.symlink("/dev/stdout", "link.png")
    done = run(*PICTURE, "--turntable=2", "-o", path, status=2)
    assert "numbered frames" in done.stderr and done.stdout == "" and len(os.listdir()) == 3


@needs_ffmpeg
@pytest.mark.parametrize("ending", ["mp4", "mov", "mkv", "webm", "gif"])
def test_a_video_streams_to_a_descriptor(ending):
    os.symlink("/dev/stdout", f"v.{ending}")
    Path("log").write_bytes(b"before")
    shell(">>log", *VIDEO, f"v.{ending}")
    log = Path("log").read_bytes()
    decode = ["ffmpeg", "-v", "error", "-i", "-", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    pixels = subprocess.run(decode, input=log[6:], capture_output=True, check=True).stdout
    assert log.startswith(b"before") and len(pixels) == 3 * 32 * 32


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("redirection", [">>", "1<>"])
def test_an_input_is_not_written_through_a_descriptor(redirection, name):
    before = Path(VOLUME).read_bytes()
    header = "type: uint8\ndimension: 3\nsizes: 48 48 48\nencoding: raw\ndata file: "
    Path("v.nhdr").write_text(f"NRRD0004\n{header}{VOLUME}\n")
    for source in (VOLUME, "v.nhdr"):
        words = [source if word == VOLUME else word for word in JOBS[name]]
        assert b"never overwritten" in shell(redirection + VOLUME, *words, "-", status=1).stderr
    assert Path(VOLUME).read_bytes() == before


@pytest.mark.parametrize(
    "words",
    [
        ["-o", "-", "--save-scene", "/dev/fd/1"],
        ["-o", "a.png", "--save-scene", "./a.png"],
        ["-o", "a.png", "--save-scene", "link.json"],
        ["-o", "a.png", "--turntable=3", "--save-scene", "a_002.png"],
    ],
)
def test_two_outputs_cannot_share_a_file(words):
    os.symlink("a.png", "link.json")
    assert "different names" in run(*PICTURE, *words, status=2).stderr
    assert len(os.listdir()) == 2


def test_ranks_with_closed_streams_send_a_scenes_picture_to_standard_output():
    program = PROGRAM.with_name("voxmarch-mpi")
    if not shutil.which("mpirun") or not program.exists():
        pytest.skip("there is no MPI")
    run(*PICTURE, "-o", "alone.png")
    mpirun = "mpirun -n 2 --oversubscribe --allow-run-as-root --bind-to none --mca pml ob1 "
    mpirun += "--mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1"
    ranks = ["sh", "-c", 'exec "$@" <&- 2>&-', "sh", program, "alone.png", "-o", "-"]
    leaky = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}  # Open MPI never frees all it takes
    done = subprocess.run([*mpirun.split(), *ranks], capture_output=True, timeout=120, env=leaky)
    assert done.returncode == 0, done.stderr
    assert psnr(read_png(io.BytesIO(done.stdout)), read_png("alone.png")) > 45


def test_a_compressed_volume_past_its_memory_converts_to_a_pipe():
    voxels = Path(VOLUME).read_bytes()
    Path(f"{VOLUME}.gz").write_bytes(gzip.compress(voxels))
    assert shell("", "convert", f"{VOLUME}.gz", "-", "--memory=16K").stdout.endswith(voxels)
