"""Times OSPRay's scivis renderer. It has no projections, and no highlights on volumes."""

import ctypes
import math
import sys
from array import array
from itertools import pairwise
from pathlib import Path

from . import ospray_library as osp
from .ospray_library import Ospray, floats, unsigned
from .peer import report_absent, report_time
from .work import AMBIENT, DIFFUSE, FOV, OPACITIES, Job

TABLE_SIZE = 257  # puts an entry on each corner of the opacity curves
POINT_FILTER, RADIANT_INTENSITY = 0, 2
LEAST_TRANSMITTANCE = 0.004  # where voxmarch ends a ray


def opacity_at(scene: str, at: float) -> float:
    (x0, y0), (x1, y1) = next(ends for ends in pairwise(OPACITIES[scene]) if at <= ends[1][0])
    return y0 + (y1 - y0) * (at - x0) / (x1 - x0)


def transfer_function(ospray: Ospray, job: Job) -> ctypes.c_void_p:
    opacities = (opacity_at(job.scene, i / (TABLE_SIZE - 1)) for i in range(TABLE_SIZE))
    extinctions = array("f", (-math.log1p(-opacity) for opacity in opacities))
    return ospray.new(
        "TransferFunction",
        b"piecewiseLinear",
        color=ospray.data(osp.VEC3F, array("f", [0, 0, 0, 1, 1, 1]), [2, 1, 1]),
        opacity=ospray.data(osp.FLOAT, extinctions),
        value=(osp.BOX1F, (ctypes.c_float * 2)(job.volume.low, job.volume.high)),
    )


def volume_instance(ospray: Ospray, job: Job) -> ctypes.c_void_p:
    voxels = array("B", Path(job.volume.path).read_bytes())
    volume = ospray.new(
        "Volume",
        b"structuredRegular",
        data=ospray.data(osp.UCHAR, voxels, job.volume.dims),
    )
    model = ospray.new(
        "VolumetricModel",
        volume,
        transferFunction=(osp.TRANSFER_FUNCTION, transfer_function(ospray, job)),
        gradientShadingScale=floats(job.scene == "shaded"),
    )
    group = ospray.new("Group", volume=ospray.objects(osp.VOLUMETRIC_MODEL, model))
    return ospray.new("Instance", group)


class OsprayScene:
    def __init__(self, ospray: Ospray, job: Job) -> None:
        self.ospray, self.job = ospray, job
        width, height = job.work.size
        # A point at the eye, of the right strength at the box's centre. A distant light would not
        # fade, but it leaves white specks where a ray grazes a surface.
        strength = DIFFUSE * math.pi * math.dist(job.eye(0), job.target()) ** 2
        self.headlight = ospray.new(
            "Light",
            b"sphere",
            intensity=floats(strength),
            intensityQuantity=unsigned(RADIANT_INTENSITY),
        )
        ambient = ospray.new("Light", b"ambient", intensity=floats(AMBIENT))
        self.world = ospray.new(
            "World",
            instance=ospray.objects(osp.INSTANCE, volume_instance(ospray, job)),
            light=ospray.objects(osp.LIGHT, self.headlight, ambient),
        )
        self.camera = ospray.new(
            "Camera",
            b"perspective",
            fovy=floats(FOV),
            aspect=floats(width / height),
            up=floats(0, 0, 1),
        )
        self.renderer = ospray.new(
            "Renderer",
            b"scivis",
            volumeSamplingRate=floats(1 / job.work.step),
            pixelFilter=unsigned(POINT_FILTER),
            minContribution=floats(LEAST_TRANSMITTANCE),
            backgroundColor=floats(0, 0, 0, 1),
        )
        self.frame = ospray.commit(
            ospray.call("NewFrameBuffer", width, height, osp.RGBA8, osp.COLOR_CHANNEL)
        )

    def render(self, view: int) -> None:
        ospray, eye = self.ospray, floats(*self.job.eye(view))
        ospray.commit(self.camera, position=eye, direction=floats(*self.job.forward(view)))
        if self.job.scene == "shaded":
            ospray.commit(self.headlight, position=eye)
            ospray.commit(self.world)
        task = ospray.call("RenderFrame", self.frame, self.renderer, self.camera, self.world)
        ospray.call("Wait", task, osp.TASK_FINISHED)
        ospray.call("Release", task)

    def write_first_view(self) -> None:
        from PIL import Image  # only once OSPRay is loaded

        self.render(0)
        width, height = self.job.work.size
        mapped = self.ospray.call("MapFrameBuffer", self.frame, osp.COLOR_CHANNEL)
        pixels = ctypes.string_at(mapped, 4 * width * height)
        self.ospray.call("UnmapFrameBuffer", mapped, self.frame)
        bottom_up = -1
        image = Image.frombytes("RGB", (width, height), pixels, "raw", "RGBX", 0, bottom_up)
        image.save(self.job.picture)


def main(job: Job) -> None:
    try:
        ospray = Ospray()
    except OSError as error:
        report_absent(f"{error}; install conda-forge's ospray and set OSPRAY_PREFIX")
    scene = OsprayScene(ospray, job)
    scene.write_first_view()
    report_time(ospray.version(), job, scene.render)
    ospray.call("Shutdown")


if __name__ == "__main__":
    main(Job.from_json(sys.argv[1]))
