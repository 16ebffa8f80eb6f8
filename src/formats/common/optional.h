/* What a build says when it lacks the library that a file needs. */
#pragma once

#include "base/report.h"

static inline vxm_status fail_without_library(const char *what, const char *package,
                                              vxm_report *report) {
    return FAIL(report, VXM_ERROR_UNAVAILABLE,
                "this build cannot read %s; install the package %s and build voxmarch again", what,
                package);
}
