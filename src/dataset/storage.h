/* Where a selected volume's voxels are kept: in memory, in their own file, or in a temporary one.
 */
#pragma once

#include "dataset/selection.h"

/* The least room, for each byte of voxels, that leaves enough for skipping. */
static const double WITH_SKIP_MAPS = 1.125;

typedef struct {
    double memory;        /* bytes that this process may hold of the volume */
    bool fits;            /* all of it, with its skip maps */
    bool pages, exceeded; /* BRIDGE */
} memory_budget;

memory_budget storage_budget(const vxm_dataset *volume, const vxm_read_options *options);

/* Reads or maps all the voxels, in this machine's byte order, and allocates at most `memory` or
 * what it must. The caller frees them, even after a failure. */
vxm_status storage_load(const vxm_dataset *volume, double memory, buffer *voxels,
                        vxm_report *report);

/* Gives a volume random access to the slices of `slab`. Unless it has that already, they are
 * decoded once into a temporary file, in the folder of `beside` or else that for such files. */
vxm_status storage_page(vxm_dataset *volume, voxel_box slab, double memory, const char *beside,
                        vxm_report *report);
