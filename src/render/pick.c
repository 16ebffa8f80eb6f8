#include "base/report.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING                                                                                    \
    { return FAIL(report, VXM_ERROR_UNAVAILABLE, "%s is not built yet", __func__); }
vxm_status vxm_scene_pick(const vxm_scene *s, const vxm_volume *v, int x, int y, vxm_hit *h,
                          vxm_report *report) PENDING
