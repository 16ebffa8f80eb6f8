/* Level surfaces: from the step that crosses one to a lit point on it. */
#pragma once

#include "march.h"

/* Where a cut opens up the inside of the surface, it is closed with a cap. */
MARCH_INLINE void add_cap(const marcher *m, const ray *cast, interval middles, ray_sum *sum) {
    const real place = place_of(m, value_at(m, cast->entry));
    const mask capped = entered_through_cut(m) & (cast->length > 0) & (middles.from <= 0) &
                        (middles.to > 0) & (place >= m->frame->table.iso);
    add_lit(m, cast->stride, spread(0), rgb_of(look_up(m, place)), only(capped, spread(1)),
            cache_get3(m->cache, CACHED_CUT_NORMAL), sum);
}

/* Halves the step that holds the crossing until it is far below a voxel. */
MARCH_INLINE real refined_crossing(const marcher *m, const ray *cast, const ray_sum *sum) {
    const float iso = m->frame->table.iso;
    const real side = choose(sum->stop_front < iso, spread(1), spread(-1));
    real from = sum->stop, half = 0.5f * sum->stop_share;
    ROLLED
    for (int round = 0; round < 8; round++) {
        const real place = place_of(m, value_at(m, point_at(cast, from + half)));
        from += only((place - iso) * side < 0, half);
        half *= 0.5f;
    }
    return from + half;
}

MARCH_INLINE void add_surface(const marcher *m, const ray *cast, ray_sum *sum) {
    const mask hit = sum->stop_share > 0;
    if (!any_lane(hit))
        return;
    const real steps_in = refined_crossing(m, cast, sum);
    const vec3 normal = normal_of(&m->frame->light, gradient_at(m, point_at(cast, steps_in), hit));
    sum->transmittance = choose(hit, spread(1), sum->transmittance);
    add_lit(m, cast->stride, steps_in, rgb_of(look_up(m, spread(m->frame->table.iso))),
            only(hit, spread(1)), normal, sum);
}
