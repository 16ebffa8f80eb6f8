/* OME-TIFF in a build without expat. */
#include "formats/common/optional.h"
#include "formats/images/ome.h"

vxm_status ome_parse(const char *xml, ome_document *document, vxm_report *report) {
    (void)xml;
    *document = (ome_document){0};
    return fail_without_library("OME-TIFF", "libexpat1-dev", report);
}
