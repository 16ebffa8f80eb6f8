"""The filter on ThreadSanitizer's reports must never hide a race of ours."""

import pytest
from race_reports import without_the_drivers_races

INTERCEPTOR = "    #0 memcpy tsan_interceptors_posix.cpp:706 (libtsan.so.2+0x47e82)\n"
OURS = "    #2 upload_image canvas.c:36 (voxmarch-viewer+0x287ab)\n"
MESA = INTERCEPTOR + "    #1 <null> <null> (swrast_dri.so+0x1671eb)\n" + OURS
LOST = "    [failed to restore the stack]\n"


def report(stack, earlier_stack):
    return (
        "==================\nWARNING: ThreadSanitizer: data race (pid=7)\n"
        f"  Write of size 8 at 0x7b08 by main thread:\n{stack}\n"
        f"  Previous read of size 8 at 0x7b08 by thread T9:\n{earlier_stack}\n"
        "SUMMARY: ThreadSanitizer: data race\n==================\n"
    )


@pytest.mark.parametrize(
    "stacks", [(OURS, OURS), (OURS, MESA), (MESA, INTERCEPTOR + OURS), (OURS, LOST), (LOST, LOST)]
)
def test_only_the_drivers_own_races_are_dropped(stacks):
    ours = report(*stacks)
    assert without_the_drivers_races(report(MESA, MESA) + ours + report(MESA, LOST)) == ours
