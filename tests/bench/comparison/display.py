"""An X server for VTK, which needs one even to render off the screen."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec


@contextmanager
def x_server() -> Iterator[None]:
    """Keeps $DISPLAY if it is set, and otherwise runs Xvfb if VTK is there to use it."""
    if os.environ.get("DISPLAY") or not shutil.which("Xvfb") or not find_spec("vtkmodules"):
        yield
        return
    # Without -noreset the server restarts after each client, and the next would wait for that.
    words = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            if server.stdout and (number := server.stdout.readline().strip()):
                os.environ["DISPLAY"] = f":{number}"
            yield
        finally:
            server.terminate()
