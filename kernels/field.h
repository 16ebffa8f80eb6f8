/* The volume as a continuous field: its value and its gradient anywhere. */
#pragma once

#include "marcher.h"

/* Along one axis, a cubic B-spline's four voxels come down to two linear fetches. */
typedef struct {
    real first, second; /* positions */
    real share;         /* of the second */
} spline_pair;

MARCH_INLINE spline_pair spline_pair_at(real position) {
    const real centre = rounded(position - 1.0f) + 0.5f; /* of the voxel at or before it */
    const real f = position - centre, g = 1.0f - f;
    const real outer_before = g * g * g * (1.0f / 6), outer_after = f * f * f * (1.0f / 6);
    const real inner_before = 2.0f / 3 - f * f * (1.0f - 0.5f * f);
    const real before = outer_before + inner_before;
    const spline_pair pair = {centre - outer_before / before,
                              centre + 1.0f + outer_after / (1.0f - before), 1.0f - before};
    return pair;
}

MARCH_BULKY real fetch_cubic(const march_volume *volume, march_style style, vec3 at) {
    const spline_pair x = spline_pair_at(at.x), y = spline_pair_at(at.y), z = spline_pair_at(at.z);
    real corners[8];
    UNROLLED
    for (int i = 0; i < 8; i++)
        corners[i] = fetch_voxel(volume, style,
                                 vec3_of(i & 1 ? x.second : x.first, i & 2 ? y.second : y.first,
                                         i & 4 ? z.second : z.first));
    const real front = blend(blend(corners[0], corners[1], x.share),
                             blend(corners[2], corners[3], x.share), y.share);
    const real back = blend(blend(corners[4], corners[5], x.share),
                            blend(corners[6], corners[7], x.share), y.share);
    return blend(front, back, z.share);
}

MARCH_INLINE real value_at(const marcher *m, vec3 at) {
    return m->style.filter == FILTER_CUBIC ? fetch_cubic(&m->frame->volume, m->style, at)
                                           : fetch_voxel(&m->frame->volume, m->style, at);
}

MARCH_BULKY vec3 fetch_cubic_gradient(const march_volume *volume, march_style style, vec3 at) {
    vec3 gradient = vec3_all(0);
    ROLLED
    for (int i = 0; i < 3; i++) {
        const vec3 axis =
            vec3_of(spread((float)(i == 0)), spread((float)(i == 1)), spread((float)(i == 2)));
        gradient = along(gradient, axis,
                         fetch_cubic(volume, style, along(at, axis, spread(1))) -
                             fetch_cubic(volume, style, along(at, axis, spread(-1))));
    }
    return gradient;
}

/* The difference of the field at one voxel to either side, along each index axis. It is undefined
 * in the lanes that do not want it. */
MARCH_INLINE vec3 gradient_at(const marcher *m, vec3 at, mask wanted) {
    return m->style.filter == FILTER_CUBIC
               ? fetch_cubic_gradient(&m->frame->volume, m->style, at)
               : fetch_gradient(&m->frame->volume, m->style, at, wanted);
}

/* In the world, as march_light.metric defines it. */
MARCH_INLINE real squared_length_of(const march_light *light, vec3 g) {
    const float *m = light->metric;
    return g.x * (m[0] * g.x + m[3] * g.y) + g.y * (m[1] * g.y + m[4] * g.z) +
           g.z * (m[2] * g.z + m[5] * g.x);
}

MARCH_INLINE real length_of(const march_light *light, vec3 gradient) {
    const real squared = greater(squared_length_of(light, gradient), spread(1e-37f));
    return squared * inverse_root(squared);
}

/* The gradient scaled so that its dot product with a stride is the cosine between the two; 0 where
 * the field is flat or NaN. */
MARCH_INLINE vec3 normal_of(const march_light *light, vec3 gradient) {
    const real squared = squared_length_of(light, gradient);
    return choose3(squared > light->flat, scaled(gradient, inverse_root(squared)), vec3_all(0));
}

MARCH_INLINE mask entered_through_cut(const marcher *m) {
    const vec3 cut = cache_get3(m->cache, CACHED_CUT_NORMAL);
    return dot(cut, cut) > 0;
}

/* Just behind a cut, the surface that shows is the cut itself. */
MARCH_INLINE vec3 visible_normal(const marcher *m, vec3 gradient, real steps_in) {
    const vec3 normal = normal_of(&m->frame->light, gradient);
    if (!m->style.cuts)
        return normal;
    return choose3(entered_through_cut(m) & (steps_in < m->frame->bounds.face_steps),
                   cache_get3(m->cache, CACHED_CUT_NORMAL), normal);
}

/* Surfaces have two sides: this is the one that a ray meets. */
MARCH_INLINE vec3 turned_against(vec3 normal, vec3 stride) {
    return scaled(normal, choose(dot(normal, stride) > 0, spread(-1), spread(1)));
}
