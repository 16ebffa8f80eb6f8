/* Rays, and their spans in the volume. */
#pragma once

#include "marcher.h"

typedef struct {
    vec3 entry;  /* where it enters the volume, or its start if that is inside */
    vec3 stride; /* one step */
    vec3 steps_per_texel;
    real length; /* in steps; 0 if it misses */
} ray;

typedef struct {
    real from, to;
} interval;

MARCH_INLINE vec3 point_at(const ray *cast, real steps) {
    return along(cast->entry, cast->stride, steps);
}

MARCH_INLINE interval within_slab(interval span, real start, real steps_per_texel, float low,
                                  float high) {
    const real to_low = (low - start) * steps_per_texel, to_high = (high - start) * steps_per_texel;
    span.from = greater(lesser(to_low, to_high), span.from);
    span.to = lesser(greater(to_low, to_high), span.to);
    return span;
}

/* The part of `span` for which a line is inside a box. */
MARCH_INLINE interval within_box(interval span, vec3 start, vec3 steps_per_texel,
                                 const float low[3], const float high[3]) {
    span = within_slab(span, start.x, steps_per_texel.x, low[0], high[0]);
    span = within_slab(span, start.y, steps_per_texel.y, low[1], high[1]);
    return within_slab(span, start.z, steps_per_texel.z, low[2], high[2]);
}

/* Finite even for a ray that runs exactly along a face. */
MARCH_INLINE real safe_reciprocal(real value) {
    return 1.0f / choose(magnitude(value) < 1e-18f, spread(1e-18f), value);
}

/* The part of `span` that no plane cuts away. The plane that it starts on goes into the cache. */
MARCH_INLINE interval within_planes(const marcher *m, interval span, vec3 start, vec3 stride) {
    const march_bounds *bounds = &m->frame->bounds;
    vec3 cut = vec3_all(0);
    ROLLED
    for (int i = 0; i < bounds->plane_count; i++) {
        const vec3 normal = vec3_from(bounds->planes[i]);
        const real steps_per_unit = safe_reciprocal(dot(normal, stride));
        const real crossing = (bounds->planes[i][3] - dot(normal, start)) * steps_per_unit;
        const mask enters = (steps_per_unit < 0) & (crossing > span.from);
        cut = choose3(enters, normal, cut);
        span.from = choose(enters, crossing, span.from);
        span.to = choose(steps_per_unit > 0, lesser(crossing, span.to), span.to);
    }
    cache_put3(m->cache, CACHED_CUT_NORMAL, cut);
    return span;
}

/* The ray along a line, from `from` steps past `start` on. */
MARCH_INLINE ray cast_ray(const marcher *m, vec3 start, vec3 stride, real from) {
    const march_bounds *bounds = &m->frame->bounds;
    ray cast;
    cast.stride = stride;
    cast.steps_per_texel =
        vec3_of(safe_reciprocal(stride.x), safe_reciprocal(stride.y), safe_reciprocal(stride.z));
    const interval ahead = {from, spread(INFINITY)};
    interval span = within_box(ahead, start, cast.steps_per_texel, bounds->low, bounds->high);
    if (m->style.cuts)
        span = within_planes(m, span, start, stride);
    cast.length = clamped(span.to - span.from, 0, bounds->most_steps);
    cast.entry = along(start, stride, only(cast.length > 0, span.from));
    return cast;
}

/* A ray that starts in the volume, in the lanes that want one. */
MARCH_INLINE ray cast_onward(const marcher *m, vec3 start, vec3 stride, mask wanted) {
    return cast_ray(m, start, stride, choose(wanted, spread(0), spread(INFINITY)));
}

MARCH_INLINE ray cast_from_camera(const marcher *m, real column, real row) {
    const march_view *view = &m->frame->view;
    const real u = column - view->centre[0], v = view->centre[1] - row;
    const vec3 aside = along(scaled(vec3_from(view->right), u), vec3_from(view->up), v);
    const real secant_squared = 1.0f + (u * u + v * v) * (view->pixel_angle * view->pixel_angle);
    const real cosine = inverse_root(secant_squared);
    const vec3 stride = along(vec3_from(view->forward), aside, spread(view->convergence));
    /* Measuring from the target's plane, not from the eye, keeps a distant camera precise. */
    return cast_ray(m, along(vec3_from(view->target), aside, spread(1)), scaled(stride, cosine),
                    view->eye * secant_squared * cosine);
}

/* The steps that a march takes: those whose middles lie from `from` up to, but not at, `to`. */
MARCH_INLINE interval all_steps(void) {
    const interval all = {spread(0), spread(INFINITY)};
    return all;
}

/* The steps that are a brick's own. Neighbours compute their common face alike, so no step is taken
 * twice or by neither. */
MARCH_INLINE interval steps_in_brick(const march_brick *brick, const ray *cast) {
    return within_box(all_steps(), cast->entry, cast->steps_per_texel, brick->low, brick->high);
}
