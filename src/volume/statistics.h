/* Passes over all of a volume's levels. box_range and vxm_volume_histogram are two more. */
#pragma once

#include "volume/volume.h"

/* Of the levels of the whole volume, each member of its team reading its own slab. */
vxm_status statistics_measure(const vxm_volume *volume, voxel_statistics *statistics,
                              vxm_report *report);
