/* The shape that a raw file's name gives, as in "skull_256x256x128_uint16.raw". */
#pragma once

#include "voxmarch.h"

/* Zero or automatic where the name is silent. */
typedef struct {
    int64_t dims[3];
    vxm_type type;
    vxm_endian endian;
} raw_shape;

raw_shape raw_shape_from_name(const char *path);

/* The folder's name comes before the slice's, which gives two sizes as in "slice7_512x512.raw". */
raw_shape raw_shape_from_slice_name(const char *folder, const char *slice);
