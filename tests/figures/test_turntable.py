"""--turntable, as numbered PNGs and as a video."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import psnr, read_png, render, run

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def test_each_frame_is_the_picture_at_its_azimuth(small_volume, backend):
    flags = [small_volume, "--size=60x40", "--axes", "--backend", backend]
    run(*flags, "--azimuth=10", "--turntable=8", "-o", "turn.png")
    assert sorted(map(str, Path().glob("turn*"))) == [f"turn_{i:03}.png" for i in range(8)]
    for frame in (0, 3, 7):
        picture = read_png(f"turn_{frame:03}.png")
        assert np.array_equal(picture, render(*flags, f"--azimuth={10 + 45 * frame}"))
        assert np.array_equal(picture, render(f"--scene=turn_{frame:03}.png", "--backend", backend))


@pytest.mark.parametrize(
    ("output", "last"),
    [
        ("f%04d.png", "f0001.png"),
        ("f%d.png", "f1.png"),
        ("f%3d_left.png", "f001_left.png"),
        ("f%dx.png", "f1x.png"),
        ("2%02dleft.png", "201left.png"),
        ("10%dose.png", "10%dose_001.png"),
        ("f%dleft.png", "f1left.png"),
        ("5%dB.png", "5%dB_001.png"),
        ("a%20d% 3d.png", "a%20d% 3d_001.png"),
        ("10%dose_%02d.png", "10%dose_01.png"),
        ("%02d_10%dose.png", "01_10%dose.png"),
        ("%s%n.png", "%s%n_001.png"),
        ("./", "001.png"),
    ],
)
def test_the_names_of_frames(output, last, small_volume):
    run(small_volume, "--size=8x8", "--turntable=2", "-o", output)
    assert Path(last).exists() and len(os.listdir()) == 3


@pytest.mark.parametrize("size", ["90x60", "50x90"])
def test_a_long_thing_stays_in_the_frame_all_the_way_round(size):
    voxels = np.zeros((40, 64, 64), "u1")
    voxels[6:12, 10:16, 4:60] = voxels[6:30, 10:16, 4:10] = 200
    voxels.tofile("v_64x64x40_uint8.raw")
    run("v_64x64x40_uint8.raw", "--size", size, "--turntable=25", "-o", "f.png")
    shown = np.any([read_png(path)[..., :3].max(axis=2) > 0 for path in Path().glob("f_*")], axis=0)
    assert not (shown[[0, -1]].any() or shown[:, [0, -1]].any())
    assert max(shown.any(axis=0).mean(), shown.any(axis=1).mean()) > 0.75


def test_a_frame_never_overwrites_an_input(small_volume):
    run(small_volume, "--size=8x8", "-o", "f_002.png")
    message = run("--scene=f_002.png", "--turntable=4", "-o", "f.png", status=1).stderr
    assert "never overwritten" in message and not Path("f_000.png").exists()


def decode(path, width, height):
    words = ["ffmpeg", "-v", "error", "-i", f"file:{path}", "-f", "rawvideo", "-pix_fmt", "rgb24"]
    pixels = subprocess.run([*words, "-"], capture_output=True, check=True).stdout
    return np.frombuffer(pixels, "u1").reshape(-1, height, width, 3).astype(float)


@needs_ffmpeg
@pytest.mark.parametrize(
    "name", ["-a b;$(touch c):d%d.mp4", "pipe:1.webm", "v.MKV", "v.mov", "%03d.gif"]
)
def test_a_video_holds_the_frames_in_order(name, small_volume):
    flags = [small_volume, "--size=161x121", "--background=#3060a0", "--turntable=6"]
    run(*flags, "-o", name)
    assert sorted(os.listdir()) == sorted([name, small_volume.name])
    run(*flags, "-o", "f.png")
    frames = decode(name, 162, 122)[:, :121, :161]
    assert len(frames) == 6
    for index, frame in enumerate(frames):
        assert psnr(frame, read_png(f"f_{index:03}.png")) > 30
        assert np.abs(frame[2, 2] - [0x30, 0x60, 0xA0]).max() <= 4


def with_ffmpeg(script):
    os.mkdir("bin")
    if script:
        Path("bin/ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
        os.chmod("bin/ffmpeg", 0o755)
    return {**os.environ, "PATH": os.path.abspath("bin")}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (None, "needs ffmpeg"),
        ("echo a broken library >&2; exit 1", "a broken library"),
        ("echo ' V..... mpeg4 MPEG-4'; echo ' V..... libx264rgb libx264 RGB'", "lacks the encoder"),
        ("echo ' V..... libx264 H.264'; [ $3 = -encoders ] || ! echo it broke", "it broke"),
    ],
)
def test_a_missing_or_failing_ffmpeg_leaves_the_old_video(script, expected, small_volume):
    Path("v.mp4").write_bytes(b"old")
    words = [small_volume, "--size=640x480", "--turntable=20", "-o", "v.mp4"]
    assert expected in run(*words, status=1, env=with_ffmpeg(script)).stderr
    assert Path("v.mp4").read_bytes() == b"old" and len(os.listdir()) == 3


@needs_ffmpeg
def test_without_x264_a_good_encoder_stands_in_and_is_named(small_volume):
    real, grep = shutil.which("ffmpeg"), shutil.which("grep")
    lacking = with_ffmpeg(f'[ $3 = -encoders ] || exec {real} "$@"\n{real} "$@" | {grep} -v x264')
    flags = [small_volume, "--size=160x120", "--turntable=2", "-o"]
    run(*flags, "f.png")
    for name, codec in (("v.mp4", b"vp09"), ("v.mkv", b"V_VP9")):
        assert "lacks libx264, so libvpx-vp9" in run(*flags, name, env=lacking).stderr
        assert codec in Path(name).read_bytes()
        assert psnr(decode(name, 160, 120)[1], read_png("f_001.png")) > 30
    assert "lacks the encoder libx264" in run(*flags, "v.mov", env=lacking, status=1).stderr


@needs_ffmpeg
def test_a_gif_keeps_its_colours(small_volume):
    flags = [small_volume, "--size=160x120", "--background=#3060a0", "--turntable=3", "-o"]
    run(*flags, "v.gif")
    run(*flags, "f.png")
    for index, frame in enumerate(decode("v.gif", 160, 120)):
        assert psnr(frame, read_png(f"f_{index:03}.png")) > 40
        assert list(frame[2, 2]) == [0x30, 0x60, 0xA0]


def test_a_pattern_that_may_be_a_word_is_noted(small_volume):
    flags = [small_volume, "--size=8x8", "-o", "low%dose.png"]
    assert "the first is low0ose.png" in run(*flags, "--turntable=1").stderr
    assert "%d" not in run(*flags).stderr and Path("low%dose.png").exists()


def test_wrong_usage_of_a_turntable(small_volume):
    assert "-o OUT" in run(small_volume, "--turntable=4", status=2).stderr
    assert "--turntable" in run(small_volume, "-o", "v.mp4", status=2).stderr
    assert ".png" in run(small_volume, "--turntable=4", "-o", "v.jpg", status=2).stderr
