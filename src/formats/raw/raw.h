/* Bare voxels, in one file or in a folder of slices. */
#pragma once

#include <limits.h>

#include "formats/common/folder.h"
#include "formats/format.h"
#include "formats/raw/foreign.h"
#include "formats/raw/name.h"
#include "formats/raw/sidecar.h"

/* Reads files that each hold one slice, or as many as the others. They come with z fastest, then
 * the channel, then the frame. */
vxm_status raw_read_slices(const read_request *request, const file_list *files, int channels,
                           int frames, stored_volume *stored);

/* ---- For trying shapes by eye; `path` is a file or a folder ---- */

typedef struct {
    uint64_t file_bytes; /* of one file; 0 if it is compressed */
    size_t file_count;
} raw_extent;

vxm_status raw_measure(const char *path, raw_extent *extent, vxm_report *report);

/* The bytes of slice `z` under a shape that need not fit. Those past the end stay as they are. */
vxm_status raw_peek_slice(const char *path, const vxm_raw_shape *shape, int z, void *bytes,
                          vxm_report *report);
