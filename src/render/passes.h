/* One pass of a picture: over a whole volume at once, or brick by brick. */
#pragma once

#include "render/residency.h"

typedef struct {
    residency *bricks;
    frame_source source;
    march_frame frame; /* as for the whole volume, without skipping */
    bool plain;
} render_pass;

vxm_status pass_run(const render_pass *pass, film_target target, vxm_report *report);
