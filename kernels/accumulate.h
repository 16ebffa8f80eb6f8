/* What each mode makes of one step. */
#pragma once

#include "classify.h"
#include "ray.h"
#include "shade.h"

typedef struct {
    real start, share; /* along the ray; the share of a whole step is 1, but for the last */
    bool is_last;
    mask counts;          /* it is one of the ray's steps */
    real value;           /* at its middle, if the style is not by_ends */
    step_end front, back; /* if it is */
} march_step;

/* Whether a place between these two may show. It is false for NaN, which is thus clear. */
MARCH_INLINE mask may_show(const marcher *m, real front, real back) {
    return (greater(front, back) > m->frame->table.clear_until) & (front + back > -INFINITY);
}

MARCH_INLINE void composite(const marcher *m, const ray *cast, const march_step *step,
                            ray_sum *sum) {
    const march_style style = m->style;
    const real place = place_of(m, step->value), middle = step->start + 0.5f * step->share;
    const mask shows = step->counts & is_open(style, sum) &
                       (style.by_ends ? may_show(m, step->front.place, step->back.place)
                                      : place > m->frame->table.clear_until);
    if (LANES > 1 && !any_lane(shows))
        return;
    /* Its alpha is an extinction if pre-integrated, and otherwise the opacity of a whole step. */
    const rgba color = style.by_ends ? mean_between(step->front, step->back) : look_up(m, place);
    real alpha = only(shows, color.alpha);
    const bool lit = style.lighting != LIGHT_NONE;
    if ((lit || style.by_gradient) && !any_lane(alpha > 0))
        return;

    const vec3 gradient =
        lit || style.by_gradient ? gradient_at(m, point_at(cast, middle), alpha > 0) : vec3_all(0);
    if (style.by_ends || style.by_gradient || step->is_last) {
        real extinction = style.by_ends ? alpha : extinction_of_alpha(alpha);
        if (style.by_gradient)
            extinction = thinned_by_gradient(&m->frame->table, extinction,
                                             length_of(&m->frame->light, gradient));
        extinction *= step->share;
        if (style.mode == MARCH_PATH) {
            const mask collides = extinction > sum->depth_ahead;
            sum->stop = choose(collides, step->start + step->share * sum->depth_ahead / extinction,
                               sum->stop);
            sum->color = choose3(collides, rgb_of(color), sum->color);
            sum->transmittance = only(is_not(collides), sum->transmittance);
            sum->depth_ahead -= only(is_not(collides), extinction);
            return;
        }
        alpha = alpha_of_extinction(extinction);
    }
    add_lit(m, cast->stride, middle, rgb_of(color), alpha,
            lit ? visible_normal(m, gradient, middle) : gradient, sum);
}

MARCH_INLINE void look_for_crossing(const marcher *m, const march_step *step, ray_sum *sum) {
    const float iso = m->frame->table.iso;
    const real front = step->front.place, back = step->back.place;
    const mask crosses = step->counts & is_open(m->style, sum) &
                         (((front < iso) & (back >= iso)) | ((front >= iso) & (back < iso)));
    sum->stop = choose(crosses, step->start, sum->stop);
    sum->stop_share = choose(crosses, step->share, sum->stop_share);
    sum->stop_front = choose(crosses, front, sum->stop_front);
    sum->transmittance = only(is_not(crosses), sum->transmittance);
}

MARCH_INLINE void accumulate(const marcher *m, const ray *cast, const march_step *step,
                             ray_sum *sum) {
    if (m->style.mode == MARCH_PEAK) {
        sum->peak = choose(step->counts, greater(place_of(m, step->value), sum->peak), sum->peak);
    } else if (m->style.mode == MARCH_AVERAGE) {
        const mask counts = step->counts & (step->value > -INFINITY); /* and so is not NaN */
        sum->total += only(counts, step->value * step->share);
        sum->counted += only(counts, step->share);
    } else if (m->style.mode == MARCH_ISO) {
        look_for_crossing(m, step, sum);
    } else {
        composite(m, cast, step, sum);
    }
}
