"""A peer is a module that takes a job as its argument and prints its time as JSON.

Each runs in a process of its own: their libraries clash, and VTK aborts without OpenGL.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NoReturn

from .program import ABSENT, BENCH_FOLDER
from .work import Job

ENOUGH_SECONDS, MOST_ORBITS = 3, 9


class Absent(Exception):
    """The peer cannot run here, for the reason given."""


@dataclass(frozen=True)
class Timing:
    version: str
    ms: float


def why_no_vtk() -> str:
    if not find_spec("vtkmodules"):
        return f"{sys.executable} cannot import it; install python3-vtk9"
    return "" if os.environ.get("DISPLAY") else "it needs an X server; install xvfb"


def command(module: str, job: Job) -> list[str]:
    return [sys.executable, "-m", f"{__package__}.{module}", job.to_json()]


def run(module: str, job: Job) -> Timing:
    if module == "vtk_peer" and (reason := why_no_vtk()):
        raise Absent(reason)
    done = subprocess.run(command(module, job), cwd=BENCH_FOLDER, stdout=subprocess.PIPE, text=True)
    if done.returncode == ABSENT:
        raise Absent(done.stdout.strip())
    if done.returncode:
        sys.exit(f"{module} failed on {job.volume.name}, {job.scene}: status {done.returncode}")
    return Timing(**json.loads(done.stdout))


def report_absent(reason: str) -> NoReturn:
    print(reason)
    sys.exit(ABSENT)


def report_time(version: str, job: Job, render: Callable[[int], None]) -> None:
    """Times whole orbits, a single one if it is slow. The caller's first view is the warm-up."""
    orbits: list[float] = []
    while sum(orbits) < ENOUGH_SECONDS and len(orbits) < MOST_ORBITS:
        start = time.perf_counter()
        for view in range(job.work.views):
            render(view)
        orbits.append(time.perf_counter() - start)
    print(json.dumps({"version": version, "ms": 1000 * statistics.median(orbits) / job.work.views}))
