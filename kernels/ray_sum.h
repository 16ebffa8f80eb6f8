/* What a ray has gathered so far. */
#pragma once

#include "marcher.h"

/* A ray stops once less light than this gets through. */
#define OPAQUE_TRANSMITTANCE 0.004f

/* A style uses only its own fields, and the compiler drops the others. */
typedef struct {
    vec3 color;          /* premultiplied */
    real transmittance;  /* 0 once a ray has stopped at a surface or a collision */
    real peak;           /* the highest place */
    real total, counted; /* for averages: the sum of the values, and of their weights */

    real stop;        /* the step at which it stopped, or for a surface that step's start */
    real stop_share;  /* for a surface: that step's length, */
    real stop_front;  /* and the place at its start */
    real depth_ahead; /* for paths: the extinction left to cross before a collision */

    /* Soft light is applied after the march, as seen from the middle of what shows. */
    vec3 key_color; /* what the key light would add if nothing stood in its way */
    vec3 normal;
    real depth, focus; /* `normal` and `depth` are sums, whose weights add up to `focus` */
} ray_sum;

MARCH_INLINE ray_sum empty_sum(void) {
    const real zero = spread(0);
    const vec3 none = vec3_all(0);
    const ray_sum sum = {none, spread(1), zero, zero, zero, zero, zero,
                         zero, zero,      none, none, zero, zero};
    return sum;
}

/* Whether a later step could still change the sum. */
MARCH_INLINE mask is_open(march_style style, const ray_sum *sum) {
    return style.mode == MARCH_PEAK ? sum->peak < 1.0f : sum->transmittance > OPAQUE_TRANSMITTANCE;
}

/* A sum as four floats, to be carried from brick to brick. Each starts at 0. */
MARCH_INLINE rgba partial_of(march_style style, const ray_sum *sum) {
    const vec3 gathered = style.mode == MARCH_PEAK ? vec3_of(sum->peak, spread(0), spread(0))
                          : style.mode == MARCH_AVERAGE
                              ? vec3_of(sum->total, sum->counted, spread(0))
                              : sum->color;
    return rgba_of(gathered, 1.0f - sum->transmittance);
}

MARCH_INLINE ray_sum sum_of_partial(march_style style, rgba partial) {
    ray_sum sum = empty_sum();
    if (style.mode == MARCH_PEAK) {
        sum.peak = partial.red;
    } else if (style.mode == MARCH_AVERAGE) {
        sum.total = partial.red;
        sum.counted = partial.green;
    } else {
        sum.color = rgb_of(partial);
        sum.transmittance = 1.0f - partial.alpha;
    }
    return sum;
}
