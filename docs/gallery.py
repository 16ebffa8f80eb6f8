#!/usr/bin/python3
"""Renders the pictures of gallery.md from the commands under them.

docs/gallery.py FOLDER_OF_VOLUMES [NAME...]
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent
PICTURE = re.compile(r"\(images/(\w+)\.jpg\)<br>`voxmarch ([^`]+)`")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folder, *wanted = sys.argv[1:]
    for name, command in PICTURE.findall((DOCS / "gallery.md").read_text()):
        if wanted and name not in wanted:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            output = f"{scratch}/{name}.png"
            words = [*shlex.split(command), "--size=640x480", "--quiet", "-o", output]
            subprocess.run([DOCS.parent / "build/voxmarch", *words], cwd=folder, check=True)
            with Image.open(output) as image:
                image.convert("RGB").save(DOCS / f"images/{name}.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    main()
