/* Files that appear whole or not at all. Messages leave out the path. */
#pragma once

#include <limits.h>

#include "voxmarch.h"

typedef struct {
    int descriptor;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty for a device or a pipe, which is written directly */
} output_file;

vxm_status output_open(output_file *file, const char *path, vxm_report *report);
vxm_status output_write(output_file *file, const void *bytes, size_t size, vxm_report *report);

/* Gives the file its name if `status` is VXM_OK, and removes it if not. Returns the outcome. */
vxm_status output_close(output_file *file, vxm_status status, vxm_report *report);

/* Fails if output_open would, and leaves nothing behind. */
vxm_status output_check(const char *path, vxm_report *report);
