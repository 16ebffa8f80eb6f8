/* The even grid that a stack of images is read into. */
#pragma once

#include "formats/dicom/grouping.h"

typedef struct {
    size_t count;
    double first, step; /* locations along the normal */
    bool resampled;     /* if not, slice i is image i */
    double reach; /* of a segmentation's images, past which slices are empty; 0 for other kinds */
} slice_grid;

/* Takes what stack_arrange leaves, and sets the volume's affine and unit. */
vxm_status grid_fit(const read_request *request, const image_list *stack, slice_grid *grid,
                    stored_volume *stored);
