/* Smaller volumes that stand in for a large one. */
#pragma once

#include "volume/volume.h"

/* A reduced copy from a sample of the voxels of a selected volume with random access. */
vxm_status volume_preview(const vxm_dataset *stored, size_t max_voxels, vxm_volume **preview,
                          vxm_report *report);
