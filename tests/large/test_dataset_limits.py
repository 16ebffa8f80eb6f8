"""A folder may hold exactly as many files as the limit says."""

import os
import shutil
from pathlib import Path

from harness import info, run

LIMIT = 250_000


def test_the_limit_on_files_is_exact():
    folder = Path(f"slices_2x2x{LIMIT}_uint8")
    folder.mkdir()
    for z in range(LIMIT):  # links are the quickest to make, but a file may have only so many
        if z % 1000 == 0:
            (linked := folder / f"{z}.raw").write_bytes(bytes([z // 1000] * 4))
        else:
            os.link(linked, f"{folder}/{z}.raw")
    facts = info(folder)
    assert (facts["dims"], facts["mean"]) == ([2, 2, LIMIT], 124.5)
    os.link(linked, folder / f"{LIMIT}.raw")
    assert f"more than {LIMIT} files" in run("info", folder, status=1).stderr
    shutil.rmtree(folder)
