/* The parts of an overlay, each for a resolved scene, and what they share. */
#pragma once

#include "figure/canvas.h"

static const double MARGIN = 1.4; /* between a mark and the image's edge, in ems */

void draw_scale_bar(canvas *on, const vxm_volume *volume, const vxm_scene *scene);
void draw_color_bar(canvas *on, const vxm_scene *scene);
void draw_axes(canvas *on, const vxm_volume *volume, const vxm_scene *scene);

/* The greatest of ..., 0.5, 1, 2, 5, 10, ... that is no more than `limit`. */
static inline double round_number_below(double limit) {
    const double decade = pow(10, floor(log10(limit))), lead = limit / decade;
    return decade * (lead >= 5 ? 5 : lead >= 2 ? 2 : 1);
}
