/* From the field's values to colour and opacity. */
#pragma once

#include "marcher.h"

/* NaN stays NaN. */
MARCH_INLINE real place_of(const marcher *m, real value) {
    const march_table *table = &m->frame->table;
    if (m->style.logarithmic) {
        const real level = value * table->log_gain + table->log_offset;
        value = choose(level > -INFINITY, logarithm2(greater(level, spread(1e-37f))), level);
    }
    return value * table->scale + table->bias;
}

MARCH_INLINE rgba blend_colors(rgba from, rgba to, real fraction) {
    const rgba color = {blend(from.red, to.red, fraction), blend(from.green, to.green, fraction),
                        blend(from.blue, to.blue, fraction), blend(from.alpha, to.alpha, fraction)};
    return color;
}

MARCH_INLINE rgba plus_scaled(rgba color, rgba other, real factor) {
    return rgba_of(along(rgb_of(color), rgb_of(other), factor), color.alpha + other.alpha * factor);
}

/* Places past an end take that end's entry. */
MARCH_INLINE rgba look_up(const marcher *m, real place) {
    real fraction;
    rgba pair[2];
    load_entries(m->entries, split(saturated(place) * (float)m->frame->table.intervals, &fraction),
                 pair);
    return blend_colors(pair[0], pair[1], fraction);
}

/* One end of a step, as pre-integration sees it. */
typedef struct {
    real place;
    rgba density, integral;
} step_end;

MARCH_INLINE step_end integrated_to(const marcher *m, real place) {
    const int intervals = m->frame->table.intervals;
    const real within = saturated(place);
    real fraction;
    const whole index = split(within * (float)intervals, &fraction);
    rgba densities[2], integrals[2];
    load_entries(m->entries, index, densities);
    load_entries(m->entries + intervals + 2, index, integrals);
    /* A trapezoid up to the place, and past the table's ends a rectangle. */
    const real half_width = fraction * (0.5f / (float)intervals);
    step_end end;
    end.place = place;
    end.density = blend_colors(densities[0], densities[1], fraction);
    end.integral = plus_scaled(plus_scaled(integrals[0], densities[0], half_width), end.density,
                               half_width + (greater(place, spread(-1e18f)) - within));
    return end;
}

/* With as much as the style needs. */
MARCH_INLINE step_end step_end_of(const marcher *m, real value) {
    const rgba none = rgba_of(vec3_all(0), spread(0));
    const step_end bare = {place_of(m, value), none, none};
    return is_preintegrated(m->style) ? integrated_to(m, bare.place) : bare;
}

/* The mean colour of all places between two ends, and as alpha their mean extinction. */
MARCH_INLINE rgba mean_between(step_end front, step_end back) {
    const real rise = back.place - front.place;
    /* Closer ends would leave only rounding in the difference. So would NaN. */
    const mask apart = magnitude(rise) > 2e-4f;
    const rgba change = plus_scaled(back.integral, front.integral, spread(-1));
    const vec3 tinted = choose3(apart, rgb_of(change), rgb_of(back.density));
    const real amount = choose(apart, change.alpha, back.density.alpha);
    const real extinction = choose(apart, amount / rise, amount);
    const real per_amount = only(magnitude(amount) > 1e-12f, 1.0f / amount);
    return rgba_of(vec3_of(saturated(tinted.x * per_amount), saturated(tinted.y * per_amount),
                           saturated(tinted.z * per_amount)),
                   greater(extinction, spread(0)));
}

MARCH_INLINE real alpha_of_extinction(real extinction) {
    return 1.0f - exponential2(-extinction);
}

MARCH_INLINE real extinction_of_alpha(real alpha) {
    return -logarithm2(greater(1.0f - alpha, spread(1e-30f)));
}

/* A step's extinction, once its opacity per unit has been scaled by the gradient's length. */
MARCH_INLINE real thinned_by_gradient(const march_table *table, real extinction, real length) {
    real factor = spread(table->gradient_base);
    ROLLED
    for (int i = 0; i < table->ramp_count; i++)
        factor +=
            table->ramps[i].rise * saturated(length * table->ramps[i].scale + table->ramps[i].bias);
    const real per_unit = alpha_of_extinction(extinction * table->steps_per_unit);
    return extinction_of_alpha(per_unit * factor) / table->steps_per_unit;
}
