/* From a pixel to its ray's span in the volume's box. */
#pragma once

#include "lanes/lanes.h"

typedef struct {
    vec3 entry;  /* where it enters the box, or the eye if that is inside */
    vec3 stride; /* one step */
    vec3 steps_per_texel;
    real length; /* in steps; 0 if it misses */
} ray;

typedef struct {
    real from, to;
} interval;

MARCH_INLINE vec3 along(vec3 start, vec3 stride, real steps) {
    return vec3_of(start.x + stride.x * steps, start.y + stride.y * steps,
                   start.z + stride.z * steps);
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

MARCH_INLINE ray cast_ray(const march_frame *frame, real column, real row) {
    const march_view *view = &frame->view;
    const real u = column + 0.5f * (float)(1 - view->width);
    const real v = 0.5f * (float)(view->height - 1) - row;
    const vec3 aside =
        vec3_of(view->right[0] * u + view->up[0] * v, view->right[1] * u + view->up[1] * v,
                view->right[2] * u + view->up[2] * v);
    /* Measuring from the target's plane, not from the eye, keeps a distant camera precise. */
    const vec3 start =
        vec3_of(view->target[0] + aside.x, view->target[1] + aside.y, view->target[2] + aside.z);
    const real secant_squared = 1.0f + (u * u + v * v) * (view->pixel_angle * view->pixel_angle);
    const real cosine = inverse_root(secant_squared);

    ray cast;
    cast.stride = vec3_of((view->forward[0] + aside.x * view->convergence) * cosine,
                          (view->forward[1] + aside.y * view->convergence) * cosine,
                          (view->forward[2] + aside.z * view->convergence) * cosine);
    cast.steps_per_texel = vec3_of(safe_reciprocal(cast.stride.x), safe_reciprocal(cast.stride.y),
                                   safe_reciprocal(cast.stride.z));
    const float origin[3] = {0, 0, 0};
    const interval ahead = {view->eye * secant_squared * cosine, spread(INFINITY)};
    const interval span =
        within_box(ahead, start, cast.steps_per_texel, origin, frame->volume.size);
    cast.length = clamped(span.to - span.from, 0, frame->volume.most_steps);
    cast.entry = along(start, cast.stride, choose(cast.length > 0, span.from, spread(0)));
    return cast;
}
