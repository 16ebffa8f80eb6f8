/* Translates resolved layers and a view into the marcher's terms. */
#pragma once

#include "render/table.h"

/* How a backend's fetches relate to the volume's levels: fetched = (level - lowest) * gain. */
typedef struct {
    double lowest, gain;
} fetch_scale;

/* What a march_layer is made from. */
typedef struct {
    const scene_layer *layer;
    const baked_table *table;
    fetch_scale fetch;
} layer_source;

/* All of a frame but its layers and its film's buffers. Its positions are `first`'s texels. */
vxm_status describe_view(const scene_view *view, const vxm_volume *first, march_frame *frame,
                         vxm_report *report);

/* Adds a layer to the frame: all of it but its skip map, and where its voxels are. */
void describe_layer(const layer_source *source, const scene_view *view, march_frame *frame);

march_volume describe_voxels(const vxm_volume *volume, voxel_box box);
voxel_type voxel_type_of(const vxm_volume *volume);

/* Aims the rays of one pass within their pixels. */
void describe_pass(const scene_view *view, int pass, march_frame *frame);

/* Cuts away the points p of the world where normal . p > offset. */
void add_plane(const scene_view *view, const vxm_volume *first, const double normal[3],
               double offset, march_frame *frame);

bool cuts_leave_nothing(const march_bounds *bounds);

/* The pixels that look at a box of `first`'s texels, as march_view.covered gives them. */
void find_coverage(const scene_view *view, const vxm_volume *first, const float low[3],
                   const float high[3], int covered[4]);
