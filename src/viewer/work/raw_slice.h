/* One slice of a raw file, plain or gzipped, read as if it had some shape that need not fit. */
#pragma once

#include "voxmarch.h"

/* Gives a volume one voxel deep. What lies past the file's end is zero. */
vxm_status raw_slice_read(const char *path, const vxm_raw_shape *shape, int z, vxm_volume **slice,
                          vxm_report *report);
