/* The ways to a volume that is ready to render. After a failure, `*volume` is NULL. */
#pragma once

#include "volume/volume.h"

/* Loads or pages a selected volume. It takes over the reference to the source, and lets go of it as
 * early as it can. */
vxm_status volume_read(vxm_dataset *stored, const vxm_read_options *options, vxm_volume **volume,
                       vxm_report *report);

/* Only the first step of that: its levels are the stored voxels, of any type, and are not measured.
 * A temporary file goes in the folder of `beside`, unless that is NULL. */
vxm_status volume_read_stored(vxm_dataset *stored, const vxm_read_options *options,
                              const char *beside, vxm_volume **volume, vxm_report *report);

/* Moves `voxels`, which are in this machine's byte order, into the volume. The caller frees them if
 * they are left. `team` may be NULL. */
vxm_status volume_from_voxels(const vxm_dataset *description, buffer *voxels, const vxm_team *team,
                              vxm_volume **volume, vxm_report *report);
