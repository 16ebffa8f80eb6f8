/* Whether a brick can still change the picture, asked before its voxels are fetched. */
#pragma once

#include "lanes/pixels.h"
#include "ray.h"
#include "ray_sum.h"

MARCH_INLINE bool sees_brick(const march_frame *frame, const brick_query *query,
                             pixel_group group) {
    real slots[RAY_SLOTS];
    const marcher m = {frame, frame->style, NULL, {false, NULL, 0, slots}};
    const ray_sum sum =
        sum_of_partial(m.style, load_colors(&frame->view, group, frame->film.partials));
    const mask open = m.style.mode == MARCH_PEAK ? sum.peak < query->peak : is_open(m.style, &sum);
    if (!any_lane(open))
        return false;
    const ray cast =
        cast_from_camera(&m, coordinates_of(group, false), coordinates_of(group, true));
    const interval own = steps_in_brick(&query->brick, &cast);
    return any_lane(open & (own.from < lesser(own.to, cast.length)));
}
