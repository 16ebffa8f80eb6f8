#include "formats/common/page_shape.h"

#include <inttypes.h>

#include "base/report.h"

vxm_status check_same_shape(const page_shape *found, const page_shape *expected,
                            vxm_report *report) {
    if (same_shape(found, expected))
        return VXM_OK;
    return FAIL(report, VXM_ERROR_FORMAT,
                "it has %" PRId64 "x%" PRId64 " pixels of %d %s, but other slices have %" PRId64
                "x%" PRId64 " of %d %s; move it away, or export all slices alike",
                found->width, found->height, found->samples, vxm_type_name(found->type),
                expected->width, expected->height, expected->samples,
                vxm_type_name(expected->type));
}
