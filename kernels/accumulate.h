/* What each mode makes of a ray's samples. */
#pragma once

#include "classify.h"
#include "shade.h"

/* A ray stops once less light than this gets through. */
#define OPAQUE_TRANSMITTANCE 0.004f

/* A mode uses only its own fields, and the compiler drops the others. */
typedef struct {
    real red, green, blue, transmittance; /* composite */
    real peak;                            /* the highest place so far */
    real total, counted;                  /* average: the sum of places, and of their weights */
} ray_sum;

typedef struct {
    real value;
    vec3 at;
    mask counts;  /* it lies within its ray's span */
    bool partial; /* it stands for the ray's last step, which is shorter */
    real share;   /* of a whole step */
} sample;

MARCH_INLINE ray_sum empty_sum(void) {
    const real zero = spread(0);
    const ray_sum sum = {zero, zero, zero, spread(1), spread(-INFINITY), zero, zero};
    return sum;
}

/* Whether a later sample could still change the pixel. */
MARCH_INLINE mask is_open(march_style style, const ray_sum *sum) {
    return style.mode == MARCH_PEAK ? sum->peak < 1.0f : sum->transmittance > OPAQUE_TRANSMITTANCE;
}

MARCH_INLINE void composite(const march_frame *frame, march_style style, vec3 stride, sample taken,
                            ray_sum *sum) {
    const real place = place_of(&frame->table, taken.value);
    /* The comparison is false for NaN, which is thus clear. */
    const mask shows = taken.counts & is_open(style, sum) & (place > frame->table.clear_until);
#if V_BRANCH
    if (!any_lane(shows))
        return;
#endif
    rgba color = look_up(&frame->table, place);
    if (taken.partial)
        color.alpha = alpha_of_part(color.alpha, taken.share);
    const real weight = choose(shows, sum->transmittance * color.alpha, spread(0));
    if (style.shaded && any_lane(weight > 0)) {
        const vec3 gradient = gradient_at(&frame->volume, style, taken.at);
        color = shade_phong(&frame->light, color, facing(&frame->light, gradient, stride));
    }
    sum->red += weight * color.red;
    sum->green += weight * color.green;
    sum->blue += weight * color.blue;
    sum->transmittance -= weight;
}

MARCH_INLINE void accumulate(const march_frame *frame, march_style style, vec3 stride, sample taken,
                             ray_sum *sum) {
    const real place = place_of(&frame->table, taken.value);
    if (style.mode == MARCH_COMPOSITE) {
        composite(frame, style, stride, taken, sum);
    } else if (style.mode == MARCH_PEAK) {
        sum->peak = choose(taken.counts, greater(place, sum->peak), sum->peak);
    } else {
        const mask counts = taken.counts & (place > -INFINITY); /* and so is not NaN */
        sum->total += choose(counts, place * taken.share, spread(0));
        sum->counted += choose(counts, taken.share, spread(0));
    }
}

/* Premultiplied. A projection is opaque wherever its ray meets the box. */
MARCH_INLINE rgba color_of(const march_frame *frame, march_style style, const ray_sum *sum,
                           mask meets_box) {
    if (style.mode == MARCH_COMPOSITE) {
        const rgba color = {sum->red, sum->green, sum->blue, 1.0f - sum->transmittance};
        return color;
    }
    const rgba shown = look_up(
        &frame->table,
        style.mode == MARCH_PEAK ? sum->peak : sum->total / greater(sum->counted, spread(1e-30f)));
    const real cover = choose(meets_box, spread(1), spread(0));
    const rgba color = {shown.red * cover, shown.green * cover, shown.blue * cover, cover};
    return color;
}
