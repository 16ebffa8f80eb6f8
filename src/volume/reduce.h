/* Smaller volumes that stand in for a large one. */
#pragma once

#include "volume/volume.h"

/* Makes room for a copy of `full` with voxels of `type`, as near to cubes as the limits allow. */
vxm_status reduced_begin(const vxm_volume_info *full, vxm_type type, size_t max_voxels,
                         int max_axis, stored_volume *reduced, vxm_report *report);

/* Takes what it needs from `reduced`, which the caller still frees. */
vxm_status reduced_finish(const vxm_volume_info *full, stored_volume *reduced, vxm_volume **volume,
                          vxm_report *report);
