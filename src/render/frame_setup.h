/* Translates a volume and a resolved scene into the marcher's terms. */
#pragma once

#include "render/frame_source.h"
#include "volume/volume.h"

/* All but where the voxels are. */
march_volume describe_voxels(const vxm_volume *volume, voxel_box box);
voxel_type voxel_type_of(const vxm_volume *volume);

/* All of a frame but its skip map and its film's buffers. */
vxm_status describe_frame(const frame_source *source, march_frame *frame, vxm_report *report);

/* Aims the rays of one pass within their pixels. */
void describe_pass(const vxm_scene *scene, int pass, march_frame *frame);

bool cuts_leave_nothing(const march_bounds *bounds);

/* Cuts away the points p of the world where normal . p > offset. */
void add_plane(const frame_source *source, const double normal[3], double offset,
               march_frame *frame);
