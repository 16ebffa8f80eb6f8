#!/usr/bin/python3
"""Times --turntable from start to exit, as numbered PNGs and as a video.

tests/bench/turntable.py VOLUME [--frames N] [more flags for voxmarch]
"""

import argparse
import os
import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = Path(os.environ.get("VOXMARCH", Path(__file__).resolve().parents[2] / "build/voxmarch"))


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume")
    parser.add_argument("--frames", type=int, default=360)
    given, flags = parser.parse_known_args()
    for name in ["turn.png", "turn.mp4"] if shutil.which("ffmpeg") else ["turn.png"]:
        with tempfile.TemporaryDirectory() as folder:
            words = [str(PROGRAM), given.volume, f"--turntable={given.frames}", "--quiet", *flags]
            start, spent = time.perf_counter(), processor_seconds()
            subprocess.run([*words, "-o", f"{folder}/{name}"], check=True)
            seconds, spent = time.perf_counter() - start, processor_seconds() - spent
            megabytes = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
        print(
            f"{name}: {seconds:.2f} s, {1000 * spent / given.frames:.1f} ms of CPU a frame, "
            f"{megabytes:.1f} MB"
        )


if __name__ == "__main__":
    main()
