/* Files and folders that are not read, and must not be taken for raw voxels. Each function fails
 * with the format's name and a way to convert it. */
#pragma once

#include "voxmarch.h"

/* Enough of a file's start for every signature. */
enum { FOREIGN_HEAD_SIZE = 36 << 10 };

/* By a signature in `head`, the file's first `size` bytes once decompressed. */
vxm_status foreign_refuse_signature(const uint8_t *head, size_t size, vxm_report *report);

/* The same, but also by the name's ending, and if it is text. */
vxm_status foreign_refuse_file(const char *path, const uint8_t *head, size_t size,
                               vxm_report *report);

/* A store of chunks, by its metadata. The folder is not listed. */
vxm_status foreign_refuse_folder(const char *path, vxm_report *report);
