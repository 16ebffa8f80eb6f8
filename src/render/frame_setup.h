/* Translates a volume and a resolved scene into the marcher's terms. */
#pragma once

#include "render/table.h"

/* How a backend's fetches relate to the volume's levels: fetched = (level - lowest) * gain. */
typedef struct {
    double lowest, gain;
} fetch_scale;

/* What a frame is made from. */
typedef struct {
    const vxm_volume *volume;
    const vxm_scene *scene;
    const baked_table *table;
    fetch_scale fetch;
} frame_source;

/* All but where the voxels are. */
march_volume describe_voxels(const int dims[3]);
voxel_type voxel_type_of(const vxm_volume *volume);

/* All of a frame but its skip map and its film's buffers. */
vxm_status describe_frame(const frame_source *source, march_frame *frame, vxm_report *report);

/* Aims the rays of one pass within their pixels. */
void describe_pass(const vxm_scene *scene, int pass, march_frame *frame);

/* Cuts away the points p of the world where normal . p > offset. */
void add_plane(const frame_source *source, const double normal[3], double offset,
               march_frame *frame);
