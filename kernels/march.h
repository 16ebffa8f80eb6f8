/* The march. Every backend, instruction set, mode and kind of ray goes through this one loop. */
#pragma once

#include "accumulate.h"
#include "skip.h"

/* Takes `count` steps of length `share` from `first` on, as far as they start before `end`. All
 * fetches are issued before any is used, so that their latencies overlap. */
MARCH_INLINE void take_steps(const marcher *m, const ray *cast, real first, real end, int count,
                             real share, bool is_last, ray_sum *sum) {
    const bool by_ends = m->style.by_ends;
    if (count < 1 || count > MAX_BATCH)
        __builtin_unreachable();
    real values[MAX_BATCH + 1];
    UNROLLED
    for (int i = 0; i < count; i++)
        values[i] = value_at(m, point_at(cast, first + share * ((float)i + (by_ends ? 0 : 0.5f))));
    values[count] = by_ends ? value_at(m, point_at(cast, first + share * (float)count)) : values[0];

    if (is_preintegrated(m->style)) {
        mask shows = place_of(m, values[0]) > m->frame->table.clear_until;
        UNROLLED
        for (int i = 1; i <= count; i++)
            shows = shows | (place_of(m, values[i]) > m->frame->table.clear_until);
        if (!any_lane(shows & (first < end)))
            return;
    }

    step_end front = step_end_of(m, values[0]);
    UNROLLED
    for (int i = 0; i < count; i++) {
        const march_step step = {first + (float)i,
                                 share,
                                 is_last,
                                 end - first > (float)i,
                                 values[i],
                                 front,
                                 step_end_of(m, values[i + 1])};
        accumulate(m, cast, &step, sum);
        front = step.back;
    }
}

/* What is left of a ray after its whole steps, if it is to be taken here; see CACHED_LAST_STEP. */
MARCH_INLINE real last_step_within(const ray *cast, interval middles) {
    const real middle = 0.5f * (to_real(to_whole(cast->length)) + cast->length);
    return only((middle >= middles.from) & (middle < middles.to), cast->length);
}

MARCH_BULKY ray_sum with_short_step(marcher m, ray cast, real first, real share, ray_sum sum) {
    m.style.is_general = true;
    take_steps(&m, &cast, first, first + only(share > 0, spread(1)), 1, share, true, &sum);
    return sum;
}

MARCH_INLINE void take_last_step(const marcher *m, const ray *cast, ray_sum *sum) {
    real share;
    const real first = to_real(split(cache_get(m->cache, CACHED_LAST_STEP), &share));
    if (any_lane((share > 0) & is_open(m->style, sum)))
        *sum = with_short_step(*m, *cast, first, share, *sum);
}

/* The first step whose middle is at or past `steps`. */
MARCH_INLINE real first_step_from(real steps) {
    const real step = rounded(steps);
    return step - only(step - 0.5f >= steps, spread(1));
}

/* A peak is the same in any order of steps, and the higher it starts, the more is skipped. */
MARCH_INLINE void scout_for_peak(const marcher *m, const ray *cast, real first, real end,
                                 ray_sum *sum) {
    enum { SCOUTS = 8 };
    const real gap = (end - first) * (1.0f / SCOUTS);
    UNROLLED
    for (int i = 0; i < SCOUTS; i++)
        take_steps(m, cast, rounded(first + gap * ((float)i + 0.5f)), end, 1, spread(1), false,
                   sum);
}

/* Adds to `sum` the steps of a ray whose middles lie in `middles`. */
MARCH_INLINE void march(const marcher *m, const ray *cast, interval middles, ray_sum *sum) {
    const march_style style = m->style;
    if (style.skips)
        middles = near_content(&m->frame->skip, cast, middles);
    cache_put(m->cache, CACHED_LAST_STEP, last_step_within(cast, middles));
    const real end = lesser(first_step_from(middles.to), to_real(to_whole(cast->length)));
    real step = lesser(first_step_from(middles.from), end);

    if (style.mode == MARCH_PEAK && style.skips && any_lane(step < end))
        scout_for_peak(m, cast, step, end, sum);

    const whole octant_start = octant_start_of(&m->frame->skip, cast);
    mask alive = (step < end) & is_open(style, sum);
    whole entry = octant_start;
    if (style.skips && any_lane(alive))
        entry = read_skip_map(m, octant_start, cast, step);
    while (any_ray(alive)) {
        real leap = spread(0);
        if (style.skips) {
            const real side = harmless_cells(style, entry, sum->peak);
            if (any_lane(alive & (side > 0)))
                leap = steps_in_cube(m, cast, step, side);
        }
        /* While its neighbours sample, a ray that lands near them samples too: it costs no time. */
        const float near = style.mode == MARCH_PEAK ? 1 : 8;
        const bool samples = any_ray(alive & (leap == 0)) && any_lane(leap < near);
        const real first = step + leap;
        step = samples ? first + (float)style.batch : first;
        /* Asked for before the batch, so that the answer is there after it. */
        if (style.skips)
            entry = read_skip_map(m, octant_start, cast, step);
        if (samples && any_lane(alive))
            take_steps(m, cast, first, end, style.batch, spread(1), false, sum);
        alive = (step < end) & is_open(style, sum);
    }
    take_last_step(m, cast, sum);
}
