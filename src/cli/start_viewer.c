#include "cli/start_viewer.h"

#include "cli/terminal.h"

vxm_status start_viewer(char **words, vxm_report *report) {
    (void)words;
    return fail(report, VXM_ERROR_UNAVAILABLE, "this build has no viewer; render with -o OUT.png");
}
