/* Which backend renders. */
#pragma once

#include "render/residency.h"

/* Creates the holder of `bricks`, and gives it the volume if that fits at once. */
vxm_status start_chosen_backend(const vxm_volume *volume, const vxm_renderer_options *options,
                                residency *bricks, vxm_report *report);

/* After the GPU has failed with the report's message. If this fails too, nothing changes. */
vxm_status fall_back_to_cpu(const vxm_renderer_options *options, residency *bricks,
                            vxm_report *report);

void stop_backend(residency *bricks);
