"""Whether two renderers drew the same picture."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

# The peers place their samples and round differently, so they never reach the 48 dB that voxmarch
# owes its own --plain. Their box also ends at the outer voxels' centres, half a voxel short.
LEAST_DECIBELS = 30
# Most of a sparse picture is background, so even a black image can pass the test above.
LEAST_GAIN_OVER_BLACK = 6


@dataclass(frozen=True)
class Agreement:
    decibels: float
    counts: bool

    def __str__(self) -> str:
        return f"{self.decibels:.1f}" + ("" if self.counts else " (too low to count)")


def psnr(mean_square: float) -> float:
    return 10 * math.log10(255**2 / mean_square) if mean_square else math.inf


def between(our_path: str, their_path: str) -> Agreement:
    ours, theirs = (np.array(Image.open(p).convert("RGB"), float) for p in (our_path, their_path))
    decibels, black = psnr(float(np.mean((ours - theirs) ** 2))), psnr(float(np.mean(ours**2)))
    return Agreement(decibels, decibels >= max(LEAST_DECIBELS, black + LEAST_GAIN_OVER_BLACK))
