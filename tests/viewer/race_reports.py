"""Tells ThreadSanitizer's reports about the OpenGL driver from those about voxmarch.

Mesa is not instrumented and has locks of its own, so its calls to malloc and free look like races.
A suppression file would also hide a race that has Mesa on one side and voxmarch on the other.
"""

import re

# The reports decide, not the exit status. Waking the window's thread must not count as a lock.
TSAN_OPTIONS = "exitcode=0:io_sync=0"

REPORT = re.compile(r"^=+\nWARNING: ThreadSanitizer: data race.*?^=+\n", re.M | re.S)
ACCESS = re.compile(r"^  [\w ]+ of size \d+ at .*\n((?:    .*\n)+)", re.M)
MODULE = re.compile(r"\(([^() ]+)\+0x\w+\)")
DRIVER = re.compile(r".*_dri\.so|libgallium|libLLVM|libGLX_|libnvidia")


def is_within_the_driver(report):
    """The innermost frame of a stack is the sanitizer's own. An old stack may be lost."""
    stacks = [MODULE.findall(stack) for stack in ACCESS.findall(report)]
    callers = [name for stack in stacks for name in [n for n in stack if "tsan" not in n][:1]]
    return bool(callers) and all(map(DRIVER.match, callers))


def without_the_drivers_races(errors):
    errors = REPORT.sub(lambda found: "" if is_within_the_driver(found[0]) else found[0], errors)
    return re.sub(r"ThreadSanitizer: reported \d+ warnings\n", "", errors)
