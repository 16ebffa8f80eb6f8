/* From the voxels that a reader found to a volume that is ready to render. */
#pragma once

#include "volume/volume.h"

/* Takes what it needs from `stored`, which the caller still frees. */
vxm_status volume_create(stored_volume *stored, const vxm_read_options *options,
                         vxm_volume **volume, vxm_report *report);
