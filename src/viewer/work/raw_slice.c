#include "viewer/work/raw_slice.h"

#include <errno.h>
#include <zlib.h>

#include "cli/terminal.h"
#include "viewer/base/support.h"

enum { MOST_BYTES = 64 << 20, SKIP_BYTES = 8 << 20 };

/* Seeking in a gzip file inflates all that it passes, so it goes in steps that can be cancelled. */
static vxm_status read_at(gzFile file, double start, void *bytes, size_t size, vxm_report *report) {
    const double step = gzdirect(file) ? start : SKIP_BYTES;
    for (double place = 0; place < start;) {
        if (!report->progress(report->user, "reading", place / start))
            return fail(report, VXM_CANCELLED, "cancelled");
        place = fmin(place + step, start);
        if (gzseek(file, (z_off_t)place - 1, SEEK_SET) < 0 || gzgetc(file) < 0)
            return VXM_OK;
    }
    gzread(file, bytes, (unsigned)size);
    return VXM_OK;
}

vxm_status raw_slice_read(const char *path, const vxm_raw_shape *shape, int z, vxm_volume **slice,
                          vxm_report *report) {
    const double size = (double)vxm_type_size(shape->type) * shape->dims[0] * shape->dims[1];
    void *bytes = size <= MOST_BYTES ? calloc(1, (size_t)size) : NULL;
    if (!bytes)
        return fail(report, VXM_ERROR_MEMORY, "a slice of this size is too large to preview");
    gzFile file = gzopen(path, "rbe");
    vxm_status status =
        file ? read_at(file, (double)shape->offset + z * size, bytes, (size_t)size, report)
             : fail(report, VXM_ERROR_FILE, "%s: %s", path, strerror(errno));
    gzclose(file);

    vxm_read_options options = vxm_default_read_options();
    memcpy(options.dims, (int[3]){shape->dims[0], shape->dims[1], 1}, sizeof options.dims);
    options.type = shape->type;
    options.endian = shape->endian;
    if (status == VXM_OK)
        status = vxm_volume_from_memory(bytes, (size_t)size, &options, slice, report);
    free(bytes);
    return status;
}
