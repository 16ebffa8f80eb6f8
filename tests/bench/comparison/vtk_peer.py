"""Times VTK's fixed-point mapper, or its GPU mapper if the job names a GPU."""

import re
import sys
from typing import Any

from vtkmodules.vtkCommonCore import vtkVersion

from .peer import report_absent, report_time
from .vtk_scene import VtkScene
from .work import Job


def opengl_device(window: Any) -> str:
    window.Initialize()
    found = re.search(r"OpenGL renderer string:\s*([^/\n]+)", window.ReportCapabilities())
    return found[1].strip() if found else "an unknown device"


def main(job: Job) -> None:
    scene = VtkScene(job)
    if job.gpu and (device := opengl_device(scene.window)) not in job.gpu:
        report_absent(f"its OpenGL runs on {device}, not on {job.gpu}")
    scene.write_first_view()
    report_time(vtkVersion.GetVTKVersion(), job, scene.render)


if __name__ == "__main__":
    main(Job.from_json(sys.argv[1]))
