#include "base/output.h"

#include <string.h>

#include "base/report.h"

static vxm_status explain(int cause, vxm_report *report) {
    if (!cause)
        return VXM_OK;
    return FAIL(report, VXM_ERROR_FILE, "cannot write it: %s; %s", strerror(cause),
                whole_file_remedy(cause));
}

vxm_status output_open(output_file *file, const char *path, vxm_report *report) {
    return explain(whole_file_open(file, path), report);
}

vxm_status output_write(output_file *file, const void *bytes, size_t size, vxm_report *report) {
    return explain(write_all(file->descriptor, bytes, size), report);
}

vxm_status output_close(output_file *file, vxm_status status, vxm_report *report) {
    if (status == VXM_OK)
        status = explain(whole_file_flush(file), report);
    if (status == VXM_OK)
        status = report_progress(report, "writing", 1);
    if (status == VXM_OK)
        return explain(whole_file_keep(file), report);
    whole_file_discard(file);
    return status;
}

vxm_status output_check(const char *path, vxm_report *report) {
    if (is_written_directly(path))
        return VXM_OK; /* opening and closing a pipe would end its reader */
    output_file file;
    TRY(output_open(&file, path, report));
    whole_file_discard(&file);
    return VXM_OK;
}
