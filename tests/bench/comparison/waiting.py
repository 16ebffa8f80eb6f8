"""From start to a finished PNG of the shaded scene, as whole processes."""

import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from . import agreement, peer, program
from .tables import header, paragraph, row
from .work import CPU_WORK, GPU_WORK, Job, Volume, Work

STOPWATCH = [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py")]


@dataclass(frozen=True)
class Cost:
    ms: float
    megabytes: float

    def cells(self) -> list[str]:
        return [f"{self.ms:.0f}", f"{self.megabytes:.0f}"]


def run_once(command: list[str]) -> Cost:
    printed = program.output_of(*STOPWATCH, *command, folder=program.BENCH_FOLDER)
    seconds, peak = map(float, printed.split()[-2:])
    return Cost(1000 * seconds, peak / 1e6)


def measure(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """Medians after a warm-up. The commands take turns, so that a busy spell slows them alike."""
    rounds = [{name: run_once(words) for name, words in commands.items()} for _ in range(1 + runs)]
    return {
        name: Cost(
            statistics.median(costs[name].ms for costs in rounds[1:]),
            statistics.median(costs[name].megabytes for costs in rounds[1:]),
        )
        for name in commands
    }


def shaded(volume: Volume, work: Work, pictures: Path, maker: str) -> Job:
    name = f"{volume.name}-png-{program.shape(work.size)}-{maker}.png"
    return Job(volume, "shaded", work, str(pictures / name))


def voxmarch_command(job: Job, backend: str) -> list[str]:
    return [str(program.VOXMARCH), *program.picture_words(job, backend), "--quiet"]


def compare_on_cpu(volumes: list[Volume], peers: list[str], runs: int, pictures: Path) -> None:
    absence = peer.why_no_vtk() if "vtk" in peers else "--peers leaves it out"
    paragraph(f"{program.device('cpu')}: {program.shape(CPU_WORK.size)}, the median of {runs}.")
    header("volume", "voxmarch, ms", "MB", "VTK, ms", "MB", "share of VTK's time", "PSNR, dB")
    for volume in volumes:
        ours, theirs = (shaded(volume, CPU_WORK, pictures, name) for name in ("voxmarch", "vtk"))
        commands = {"ours": voxmarch_command(ours, "cpu")}
        if absence:
            row(volume.name, *measure(commands, runs)["ours"].cells(), "absent", "", "", "")
            continue
        costs = measure({**commands, "vtk": peer.command("vtk_scene", theirs)}, runs)
        share = f"{costs['ours'].ms / costs['vtk'].ms:.0%}"
        match = agreement.between(ours.picture, theirs.picture)
        row(volume.name, *costs["ours"].cells(), *costs["vtk"].cells(), share, str(match))
    if absence:
        paragraph(f"VTK is absent: {absence}.")


def choice_of_auto(jobs: dict[str, Job]) -> str:
    """The backends round differently, so the pixels show which one drew them."""
    same = [
        backend
        for backend in ("cpu", "gpu")
        if agreement.between(jobs["auto"].picture, jobs[backend].picture).decibels == math.inf
    ]
    return same[0] if len(same) == 1 else "unknown"


def compare_on_gpu(volumes: list[Volume], runs: int, pictures: Path) -> None:
    paragraph(f"{program.device('gpu')}: {program.shape(GPU_WORK.size)}, the median of {runs}.")
    header("volume", "process", "ms", "MB", "ms past the context")
    for volume in volumes:
        jobs = {name: shaded(volume, GPU_WORK, pictures, name) for name in ("gpu", "cpu", "auto")}
        commands = {f"--backend {name}": voxmarch_command(job, name) for name, job in jobs.items()}
        if program.GPU_LIMITS.is_file():
            commands["context"] = [str(program.GPU_LIMITS), "--context"]
        costs = measure(commands, runs)
        context = costs.pop("context", None)
        row(volume.name, "a CUDA context", *(context.cells() if context else ["absent", ""]), "")
        for name, cost in costs.items():
            choice = f", which takes: {choice_of_auto(jobs)}" if name.endswith("auto") else ""
            past = f"{cost.ms - context.ms:+.0f}" if context and name.endswith("gpu") else ""
            row(volume.name, f"`{name}`{choice}", *cost.cells(), past)
