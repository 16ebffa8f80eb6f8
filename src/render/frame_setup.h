/* Translates a volume and a resolved scene into the marcher's terms. */
#pragma once

#include "render/table.h"

march_volume describe_volume(const vxm_volume *volume);
voxel_type voxel_type_of(const vxm_volume *volume);

/* All of a frame but its skip map, which starts off. */
vxm_status describe_frame(const vxm_volume *volume, const vxm_scene *scene,
                          const baked_table *table, double fetch_gain, march_frame *frame,
                          vxm_report *report);

/* The finest grid with cells of `smallest` voxels or more, and at most `most` cells. */
cell_grid choose_cell_grid(const vxm_volume *volume, int smallest, int most);

/* Turns skipping on. */
void describe_skip_map(cell_grid grid, cell_box present, march_frame *frame);

/* Narrows the view's covered pixels to those in which the volume can show. */
void narrow_coverage(const vxm_volume *volume, const vxm_scene *scene, march_frame *frame);
