"""What the tests of the packages share."""

import os
import re
import shutil
import subprocess

import pytest
from harness import PROGRAM, ROOT, SANITIZED

BUILD = PROGRAM.parent

not_sanitized = pytest.mark.skipif(SANITIZED, reason="a sanitized build is never installed")


def call(*words, **variables):
    """All that a command prints. It must succeed; without the program, the test is skipped."""
    if "/" not in str(words[0]) and not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(list(map(str, words)), env=environment, **merged)
    assert done.returncode == 0, done.stdout
    return done.stdout


def listings(language):
    """The manual's code, so that it cannot go stale."""
    page = (ROOT / "docs/library.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)


def only(folder, pattern):
    (found,) = folder.glob(pattern)
    return found
