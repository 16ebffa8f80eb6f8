/* Files that are written. Messages leave out the path, which the caller adds with report_about.
 *
 * An ordinary file appears whole or not at all. Until then it has no name, so that even a killed
 * process leaves nothing behind; on a file system without O_TMPFILE, it has a hidden one.
 * A descriptor, a device or a pipe is written in place. */
#pragma once

#include <limits.h>

#include "voxmarch.h"

/* Where a path leads, even through a dangling link. */
typedef struct {
    char path[PATH_MAX]; /* absolute, if its folder exists */
    bool is_descriptor;  /* of any process */
    int descriptor;      /* its number if it is this process's, and otherwise -1 */
} output_target;

output_target output_locate(const char *path);

/* Whether `path` is a descriptor (such as /dev/stdout or /dev/fd/3), a device or a pipe. */
bool output_is_in_place(const char *path);

typedef struct {
    int descriptor;
    char path[PATH_MAX];      /* as output_locate gives it; empty if it is written in place */
    char temporary[PATH_MAX]; /* empty while it has no name */
    vxm_report *opener;       /* may cancel a write that waits, even one made by an inner job */
} output_file;

vxm_status output_open(output_file *file, const char *path, vxm_report *report);
vxm_status output_write(output_file *file, const void *bytes, size_t size, vxm_report *report);

/* Keeps the file if `status` is VXM_OK and `report` does not cancel; otherwise an older file stays
 * as it was. Returns the outcome. */
vxm_status output_close(output_file *file, vxm_status status, vxm_report *report);

/* Fails if output_open would, and leaves nothing behind. */
vxm_status output_check(const char *path, vxm_report *report);

/* VXM_OK if the errno `cause` is 0, and otherwise a failure to write, with its remedy. */
vxm_status output_status(int cause, vxm_report *report);

/* Moves a new descriptor above 2. A host may have closed its standard streams and still print to
 * them, which must not reach our file. Passes -1 through, with its errno. */
int move_off_stdio(int descriptor);
