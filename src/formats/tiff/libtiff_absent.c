/* TIFF in a build without libtiff. */
#include "formats/common/optional.h"
#include "formats/tiff/pages.h"

static vxm_status fail_without_libtiff(vxm_report *report) {
    return fail_without_library("TIFF", "libtiff-dev", report);
}

vxm_status tiff_library_load(tiff_library **library, vxm_report *report) {
    *library = NULL;
    return fail_without_libtiff(report);
}

void tiff_library_free(tiff_library *library) {
    (void)library;
}

vxm_status tiff_index_read(const tiff_library *library, const char *path, tiff_index *index,
                           vxm_report *report) {
    (void)library, (void)path, (void)index;
    return fail_without_libtiff(report);
}

vxm_status tiff_page_read(const tiff_library *library, const char *path, const tiff_page *page,
                          int sample, buffer *scratch, uint8_t *values, vxm_report *report) {
    (void)library, (void)path, (void)page, (void)sample, (void)scratch, (void)values;
    return fail_without_libtiff(report);
}
