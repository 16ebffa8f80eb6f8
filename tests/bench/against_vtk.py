"""Times voxmarch's CPU backend and VTK's fixed-point mapper on the same work, in one run.

    xvfb-run -a /usr/bin/python3 tests/bench/against_vtk.py VOLUME.raw[.gz] ...

Needs Debian's python3-vtk9, xvfb and xauth. Volumes are 8-bit, with their shape in their name.
"""

import gzip
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import vtk
from numpy.typing import NDArray
from PIL import Image
from vtk.util import numpy_support

PROGRAM = Path(__file__).resolve().parents[2] / "build/voxmarch"
SIZE, VIEWS, ELEVATION, FOV = 1024, 8, 20, 30
SURFACE = [(0, 0.0), (63.75, 0.0), (127.5, 0.8), (255, 0.8)]
HAZE = [(0, 0.0), (255, 0.02)]
OPAQUE = [(0, 1.0), (255, 1.0)]
SCENES: dict[str, tuple[Sequence[tuple[float, float]], str]] = {
    "surface": (SURFACE, "--shade=none"),
    "shaded": (SURFACE, "--shade=phong"),
    "haze": (HAZE, "--shade=none"),
    "mip": (OPAQUE, "--mode=mip"),
}


def voxmarch(*words: object) -> str:
    return subprocess.check_output([str(word) for word in (PROGRAM, *words, "--quiet")], text=True)


class VtkScene:
    def __init__(self, path: Path, scene: str) -> None:
        self.dims = json.loads(voxmarch("info", path, "--json"))["dims"]
        stored = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        image = vtk.vtkImageData()
        image.SetDimensions(*self.dims)
        image.GetPointData().SetScalars(numpy_support.numpy_to_vtk(np.frombuffer(stored, "u1"), 1))

        mapper = vtk.vtkFixedPointVolumeRayCastMapper()
        mapper.SetInputData(image)
        mapper.AutoAdjustSampleDistancesOff()
        mapper.LockSampleDistanceToInputSpacingOff()
        mapper.SetImageSampleDistance(1)
        mapper.SetSampleDistance(1)
        if scene == "mip":
            mapper.SetBlendModeToMaximumIntensity()

        volume = vtk.vtkVolume()
        volume.SetMapper(mapper)
        volume.SetProperty(self.appearance(scene))
        self.renderer = vtk.vtkRenderer()
        self.renderer.AddVolume(volume)
        self.window = vtk.vtkRenderWindow()
        self.window.SetOffScreenRendering(1)
        self.window.SetMultiSamples(0)
        self.window.SetSize(SIZE, SIZE)
        self.window.AddRenderer(self.renderer)

    @staticmethod
    def appearance(scene: str) -> Any:
        colors, opacities = vtk.vtkColorTransferFunction(), vtk.vtkPiecewiseFunction()
        colors.AddRGBSegment(0, 0, 0, 0, 255, 1, 1, 1)
        for point in SCENES[scene][0]:
            opacities.AddPoint(*point)
        look = vtk.vtkVolumeProperty()
        look.SetColor(colors)
        look.SetScalarOpacity(opacities)
        look.SetInterpolationTypeToLinear()
        look.SetShade(scene == "shaded")
        look.SetAmbient(0.2)
        look.SetDiffuse(0.7)
        look.SetSpecular(0.3)
        look.SetSpecularPower(20)
        return look

    def render(self, view: int) -> None:
        azimuth, elevation = math.radians(10 + view * 360 / VIEWS), math.radians(ELEVATION)
        toward_eye = np.array([math.cos(azimuth), math.sin(azimuth), math.tan(elevation)])
        distance = math.hypot(*self.dims) / 2 / math.sin(math.radians(FOV / 2))
        centre = (np.array(self.dims) - 1) / 2
        camera = self.renderer.GetActiveCamera()
        camera.SetViewAngle(FOV)
        camera.SetFocalPoint(*centre)
        camera.SetPosition(*(centre + toward_eye * math.cos(elevation) * distance))
        camera.SetViewUp(0, 0, 1)
        self.renderer.ResetCameraClippingRange()
        self.window.Render()

    def first_picture(self) -> NDArray[Any]:
        self.render(0)
        pixels = vtk.vtkUnsignedCharArray()
        self.window.GetPixelData(0, 0, SIZE - 1, SIZE - 1, 1, pixels, 0)
        return np.array(numpy_support.vtk_to_numpy(pixels), float).reshape(SIZE, SIZE, 3)[::-1]

    def milliseconds(self) -> float:
        orbits = []
        for _ in range(3):
            start = time.perf_counter()
            for view in range(VIEWS):
                self.render(view)
            orbits.append(time.perf_counter() - start)
        return 1000 * statistics.median(orbits) / VIEWS


def agreement(path: Path, scene: str, theirs: NDArray[Any]) -> float:
    """The PSNR between the two renderers' first views."""
    points, style = SCENES[scene]
    transfer = ",".join(["0:black", "255:white", *(f"{x}:{opacity}" for x, opacity in points)])
    with tempfile.TemporaryDirectory() as folder:
        view = ["--azimuth=10", f"--elevation={ELEVATION}", f"--size={SIZE}x{SIZE}"]
        sampling = ["--backend=cpu", "--step=1", "--sampling=point"]
        voxmarch(path, "--tf", transfer, style, *view, *sampling, "-o", f"{folder}/ours.png")
        ours = np.array(Image.open(f"{folder}/ours.png").convert("RGB"), float)
    return 10 * math.log10(255**2 / np.mean((ours - theirs) ** 2))


def main() -> None:
    ratios = []
    print("| volume | scene | voxmarch, ms | VTK, ms | ratio | agreement, dB |")
    print("| --- | --- | --- | --- | --- | --- |")
    for path in map(Path, sys.argv[1:]):
        figures = json.loads(voxmarch("bench", path, "--backend=cpu", "--quick", "--json"))
        for scene in SCENES:
            peer = VtkScene(path, scene)
            decibels = agreement(path, scene, peer.first_picture())
            ours, theirs = figures["scenes"][scene]["ms"], peer.milliseconds()
            ratios.append(theirs / ours)
            name = path.name.split("_")[0]
            print(f"| {name} | {scene} | {ours:.1f} | {theirs:.0f} |", end=" ")
            print(f"{ratios[-1]:.1f} | {decibels:.0f} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f} times VTK's speed")


if __name__ == "__main__":
    main()
