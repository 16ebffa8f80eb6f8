/* Processes that share a volume, each with a slab of its slices. */
#pragma once

#include "base/report.h"

static inline int team_first_slice(int slices, int member, int members) {
    return (int)((int64_t)slices * member / members);
}

static inline vxm_status fail_with_team(vxm_report *report) {
    return FAIL(report, VXM_CANCELLED, "another process of the team failed");
}
