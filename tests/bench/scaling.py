#!/usr/bin/python3
"""Times one picture on more and more CPU ranks, each with one thread, and gives their memory.

tests/bench/scaling.py VOLUME [voxmarch's options]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(os.environ.get("VOXMARCH", "build/voxmarch")).with_name("voxmarch-mpi")
MEASURED = """import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], close_fds=False)
print("peak", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""
TURN = 5


def run(ranks: int, frames: int, folder: str) -> tuple[float, float]:
    """The seconds from start to finish, and the largest rank's peak resident MiB."""
    command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    command += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n", str(ranks)]
    command += [sys.executable, "-c", MEASURED, str(PROGRAM), *sys.argv[1:], "--quiet"]
    command += ["--backend=cpu", "--threads=1", f"--turntable={frames}", "-o", f"{folder}/f.png"]
    start = time.perf_counter()
    printed = subprocess.check_output(command, text=True)
    peak = max(map(int, re.findall(r"peak (\d+)", printed)))
    return time.perf_counter() - start, peak / 1024


def main() -> None:
    print("| ranks | first picture, s | each further one, s | speed-up | largest rank, MiB |")
    print("| --- | --- | --- | --- | --- |")
    alone = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for ranks in (n for n in (1, 2, 4, 8, 16, 32, 64) if n <= (os.cpu_count() or 1)):
            first, memory = run(ranks, 1, folder)
            further = (run(ranks, TURN, folder)[0] - first) / (TURN - 1)
            alone = alone or further
            print(f"| {ranks} | {first:.2f} | {further:.3f} | {alone / further:.1f} |", end=" ")
            print(f"{memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
