/* OME-TIFF in a build without expat. */
#include "base/report.h"
#include "formats/images/ome.h"

vxm_status ome_parse(const char *xml, ome_document *document, vxm_report *report) {
    (void)xml;
    *document = (ome_document){0};
    return FAIL(report, VXM_ERROR_UNAVAILABLE,
                "OME-TIFF needs expat, which this build lacks; install the package libexpat1-dev "
                "and build voxmarch again");
}
