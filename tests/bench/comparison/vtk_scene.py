"""A job in VTK. Run as a program, it is the least that gets from the file to a PNG.

It imports only the modules that it uses, as `import vtk` would add to VTK's time.
"""

import sys
from typing import Any

import vtkmodules.vtkRenderingOpenGL2  # noqa: F401
from vtkmodules import vtkRenderingCore as core
from vtkmodules import vtkRenderingVolumeOpenGL2  # noqa: F401
from vtkmodules.vtkCommonDataModel import vtkPiecewiseFunction
from vtkmodules.vtkIOImage import vtkImageReader2, vtkPNGWriter
from vtkmodules.vtkRenderingVolume import (
    vtkFixedPointVolumeRayCastMapper,
    vtkGPUVolumeRayCastMapper,
)

from .work import AMBIENT, DIFFUSE, FOV, OPACITIES, SPECULAR, SPECULAR_POWER, Job, Volume


def read(volume: Volume) -> Any:
    reader = vtkImageReader2()
    reader.SetFileName(volume.path)
    reader.SetFileDimensionality(3)
    reader.FileLowerLeftOn()
    reader.SetDataScalarTypeToUnsignedChar()
    reader.SetDataExtent([end for count in volume.dims for end in (0, count - 1)])
    reader.Update()
    return reader.GetOutput()


def mapper_for(job: Job) -> Any:
    mapper = vtkGPUVolumeRayCastMapper() if job.gpu else vtkFixedPointVolumeRayCastMapper()
    mapper.SetInputData(read(job.volume))
    mapper.AutoAdjustSampleDistancesOff()
    mapper.LockSampleDistanceToInputSpacingOff()
    mapper.SetImageSampleDistance(1)
    mapper.SetSampleDistance(job.work.step)
    if job.scene == "mip":
        mapper.SetBlendModeToMaximumIntensity()
    return mapper


def appearance(job: Job) -> Any:
    low, high = job.volume.low, job.volume.high
    colors, opacities = core.vtkColorTransferFunction(), vtkPiecewiseFunction()
    colors.AddRGBSegment(low, 0, 0, 0, high, 1, 1, 1)
    for at, opacity in OPACITIES[job.scene]:
        opacities.AddPoint(low + at * (high - low), opacity)
    look = core.vtkVolumeProperty()
    look.SetColor(colors)
    look.SetScalarOpacity(opacities)
    look.SetInterpolationTypeToLinear()
    look.SetShade(job.scene == "shaded")
    look.SetAmbient(AMBIENT)
    look.SetDiffuse(DIFFUSE)
    look.SetSpecular(SPECULAR)
    look.SetSpecularPower(SPECULAR_POWER)
    return look


def headlight() -> Any:
    light = core.vtkLight()
    light.SetLightTypeToHeadlight()
    light.SetAmbientColor(1, 1, 1)  # the default is black, which cancels the ambient term
    return light


class VtkScene:
    def __init__(self, job: Job) -> None:
        self.job = job
        volume = core.vtkVolume()
        volume.SetMapper(mapper_for(job))
        volume.SetProperty(appearance(job))
        self.renderer = core.vtkRenderer()
        self.renderer.AddVolume(volume)
        self.renderer.AddLight(headlight())
        self.window = core.vtkRenderWindow()
        self.window.SetOffScreenRendering(1)
        self.window.SetMultiSamples(0)
        self.window.SetSize(*job.work.size)
        self.window.AddRenderer(self.renderer)

    def render(self, view: int) -> None:
        camera = self.renderer.GetActiveCamera()
        camera.SetViewAngle(FOV)
        camera.SetFocalPoint(*self.job.target())
        camera.SetPosition(*self.job.eye(view))
        camera.SetViewUp(0, 0, 1)
        self.renderer.ResetCameraClippingRange()
        self.window.Render()
        if self.job.gpu:
            self.window.WaitForCompletion()

    def write_first_view(self) -> None:
        self.render(0)
        pixels = core.vtkWindowToImageFilter()
        pixels.SetInput(self.window)
        pixels.ShouldRerenderOff()
        writer = vtkPNGWriter()
        writer.SetInputConnection(pixels.GetOutputPort())
        writer.SetFileName(self.job.picture)
        writer.Write()


if __name__ == "__main__":
    VtkScene(Job.from_json(sys.argv[1])).write_first_view()
