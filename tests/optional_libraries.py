"""A case is skipped where voxmarch says that it was built without a library for its file."""

import re
import subprocess

import pytest


@pytest.fixture(autouse=True)
def skip_without_a_library(monkeypatch):
    run = subprocess.run

    def run_or_skip(*words, check=False, **options):
        done = run(*words, **options)
        if lack := re.search("this build cannot read [^;]*", str(done.stderr)):
            pytest.skip(lack[0])
        if check:
            done.check_returncode()
        return done

    monkeypatch.setattr(subprocess, "run", run_or_skip)
