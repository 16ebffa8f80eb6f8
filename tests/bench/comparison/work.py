"""The benchmark's scenes and cameras, as `voxmarch bench` defines them."""

import json
import math
from dataclasses import asdict, dataclass

FIRST_AZIMUTH, ELEVATION, FOV = 10, 20, 30
AMBIENT, DIFFUSE, SPECULAR, SPECULAR_POWER = 0.2, 0.7, 0.3, 20

# Opacity per voxel, at fractions of the volume's range. Colours run from black to white.
SURFACE = [(0.0, 0.0), (0.25, 0.0), (0.5, 0.8), (1.0, 0.8)]
HAZE = [(0.0, 0.0), (1.0, 0.02)]
OPAQUE = [(0.0, 1.0), (1.0, 1.0)]
OPACITIES = {"surface": SURFACE, "shaded": SURFACE, "haze": HAZE, "mip": OPAQUE}
SCENES = list(OPACITIES)


@dataclass(frozen=True)
class Volume:
    """An uncompressed file of 8-bit cubic voxels, which every renderer can read."""

    name: str
    path: str
    dims: list[int]
    low: float
    high: float


@dataclass(frozen=True)
class Work:
    size: list[int]
    step: float
    views: int


CPU_WORK, GPU_WORK = Work([1024, 1024], 1, 8), Work([1920, 1080], 0.5, 16)


@dataclass(frozen=True)
class Job:
    """One scene of one volume. The first view is written to `picture`."""

    volume: Volume
    scene: str
    work: Work
    picture: str
    gpu: str = ""  # the name of the GPU to render on, or nothing for the CPU

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Job":
        fields = json.loads(text)
        parts = {"volume": Volume(**fields["volume"]), "work": Work(**fields["work"])}
        return Job(**{**fields, **parts})

    def target(self) -> list[float]:
        return [(count - 1) / 2 for count in self.volume.dims]

    def forward(self, view: int) -> list[float]:
        azimuth = math.radians(FIRST_AZIMUTH + view * 360 / self.work.views)
        level, rise = math.cos(math.radians(ELEVATION)), math.sin(math.radians(ELEVATION))
        return [-level * math.cos(azimuth), -level * math.sin(azimuth), -rise]

    def eye(self, view: int) -> list[float]:
        distance = math.hypot(*self.volume.dims) / 2 / math.sin(math.radians(FOV / 2))
        axes = zip(self.target(), self.forward(view), strict=True)
        return [at - distance * along for at, along in axes]
