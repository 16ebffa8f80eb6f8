/* Turns stored voxels into one of the three types that both backends can filter. */
#pragma once

#include "volume/statistics.h"
#include "volume/volume.h"

/* Sets the volume's levels, level type, slope and intercept, reusing the stored voxels' memory. */
vxm_status levels_from_stored(vxm_volume *volume, stored_volume *stored,
                              const voxel_statistics *statistics, vxm_report *report);
