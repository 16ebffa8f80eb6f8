/* Fills a volume from a stack of DICOM images, on every core. */
#pragma once

#include "formats/dicom/grid.h"

/* Sets the volume's shape, rescaling and voxels. A message names the file at fault, unless it is
 * the request's; `name_start` is where a file's name starts in its path. */
vxm_status voxels_load(const read_request *request, const image_list *stack, const slice_grid *grid,
                       size_t name_start, stored_volume *stored);
