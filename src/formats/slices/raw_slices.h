/* The shape of the raw slices in a folder. */
#pragma once

#include "formats/format.h"

typedef struct {
    int64_t width, height;
    int64_t depth; /* the slices in each file */
    vxm_type type;
    vxm_endian endian;
    uint64_t offset, file_size;
} raw_slice_shape;

/* From the options, the folder's name and the first file's name and size, in that order. */
vxm_status raw_slices_shape(const read_request *request, const char *first_path, uint64_t file_size,
                            size_t file_count, raw_slice_shape *shape);
