/* One volume of a dataset: a channel of a frame, with its axes in the roles that were asked for. */
#pragma once

#include "dataset/source.h"

/* Makes `volume` the options' channel and frame at a level, with their order, spacing and unit. It
 * shares the source. The caller releases it, even after a failure. */
vxm_status dataset_select(const vxm_dataset *dataset, const vxm_read_options *options, int level,
                          vxm_dataset *volume, vxm_report *report);

/* Notes the `order` that would read a likely z-stack, which the header calls something else. */
void dataset_suggest_order(const vxm_dataset *dataset, const char *path, vxm_report *report);

/* Reads a box of a selected volume: x fastest, with no gaps, in this machine's byte order. Any
 * number of threads may call it. */
vxm_status dataset_read_box(const vxm_dataset *volume, voxel_box box, void *voxels,
                            vxm_report *report);

/* The same box along the file's own axes. */
array_box dataset_array_box(const vxm_dataset *volume, voxel_box box);

/* How far apart, in a box as the file holds it, neighbours along x, y and z are. Returns whether
 * that is in another order than x, y, z. */
bool dataset_is_transposed(const vxm_dataset *volume, const int size[3], size_t strides[3]);

/* Whether any box of it costs about its size. */
bool dataset_has_random_access(const vxm_dataset *volume);
