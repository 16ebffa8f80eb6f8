#include "base/report.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING                                                                                    \
    { return FAIL(report, VXM_ERROR_UNAVAILABLE, "%s is not built yet", __func__); }
vxm_status vxm_convert(const char *i, const vxm_read_options *o, const char *p,
                       vxm_report *report) PENDING vxm_status
    vxm_guess_raw_shapes(const char *p, const vxm_read_options *o, vxm_raw_shape *s, int c, int *n,
                         vxm_report *report) PENDING
