/* Files that appear whole or not at all, with messages. Those leave out the path. */
#pragma once

#include "base/whole_file.h"
#include "voxmarch.h"

typedef whole_file output_file;

vxm_status output_open(output_file *file, const char *path, vxm_report *report);
vxm_status output_write(output_file *file, const void *bytes, size_t size, vxm_report *report);

/* Keeps the file if `status` is VXM_OK and `report` does not cancel. Returns the outcome. */
vxm_status output_close(output_file *file, vxm_status status, vxm_report *report);

/* Fails if output_open would, and leaves nothing behind. */
vxm_status output_check(const char *path, vxm_report *report);
