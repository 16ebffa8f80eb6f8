/* The ray marcher. Every backend and instruction set compiles this one loop. */
#pragma once

#include "accumulate.h"
#include "skip.h"

#ifndef V_WARP
#define V_WARP 0
#endif
#if defined(__CUDA_ARCH__) && V_WARP
#define ANY(x) __any_sync(~0u, x)
#else
#define ANY(x) any_lane(x)
#endif

MARCH_INLINE vec3 middle_of_step(const ray *cast, real step) {
    return along(cast->entry, cast->stride, step + 0.5f);
}

/* Takes the whole steps from `first` on that lie before `end`. All fetches are issued before any
 * is used, so that their latencies overlap. */
MARCH_INLINE void take_batch(const march_frame *frame, march_style style, const ray *cast,
                             real first, real end, ray_sum *sum) {
    real values[MAX_BATCH];
    UNROLLED
    for (int i = 0; i < style.batch; i++)
        values[i] = fetch_voxel(&frame->volume, style,
                                along(cast->entry, cast->stride, first + ((float)i + 0.5f)));
    const real remaining = end - first;
    UNROLLED
    for (int i = 0; i < style.batch; i++) {
        const sample taken = {values[i],
                              along(cast->entry, cast->stride, first + ((float)i + 0.5f)),
                              remaining > (float)i, false, spread(1)};
        accumulate(frame, style, cast->stride, taken, sum);
    }
}

/* Takes what is left of the span after the whole steps, if that is before `end`. */
MARCH_INLINE void take_last_step(const march_frame *frame, march_style style, const ray *cast,
                                 real length, mask reaches_it, ray_sum *sum) {
    real share;
    const real whole_steps = to_real(split(length, &share));
    const mask counts = reaches_it & (share > 0) & is_open(style, sum);
    if (!any_lane(counts))
        return;
    const vec3 at = along(cast->entry, cast->stride, whole_steps + 0.5f * share);
    const sample taken = {fetch_voxel(&frame->volume, style, at), at, counts, true, share};
    accumulate(frame, style, cast->stride, taken, sum);
}

/* The premultiplied colour of the volume at a pixel. */
MARCH_INLINE rgba march(const march_frame *frame, march_style style, ray_cache cache, real column,
                        real row) {
    const march_skip_map *map = &frame->skip;
    const ray cast = cast_ray(frame, column, row);
    const whole octant_start = begin_skipping(map, &cast, cache);
    cache_put(cache, CACHED_LENGTH, cast.length);

    interval steps = {spread(0), cast.length};
    if (style.skips)
        steps = steps_near_content(map, &cast);
    const real whole_steps = to_real(to_whole(cast.length));
    const real end = lesser(steps.to, whole_steps);
    ray_sum sum = empty_sum();

#if V_SEED
    if (style.mode == MARCH_PEAK && style.skips && any_lane(steps.from < end)) {
        const real gap = (end - steps.from) * (1.0f / V_SEED);
        UNROLLED
        for (int i = 0; i < V_SEED; i++) {
            const real step = rounded(steps.from + gap * ((float)i + 0.5f));
            const vec3 at = middle_of_step(&cast, step);
            const sample taken = {fetch_voxel(&frame->volume, style, at), at, step < end, false,
                                  spread(1)};
            accumulate(frame, style, cast.stride, taken, &sum);
        }
    }
#endif

    real step = steps.from;
    mask alive = step < end;
    whole entry = octant_start;
    if (style.skips && any_lane(alive))
        entry = read_skip_map(map, style, octant_start, middle_of_step(&cast, step));
    while (ANY(alive)) {
        bool samples = true;
        if (style.skips) {
            const real side = harmless_cells(style, entry, sum.peak);
            samples = ANY(alive & (side == 0));
#if defined(__CUDA_ARCH__) && V_WARP == 2
            if (!samples) {
                const real leap = steps_across(map, cache, middle_of_step(&cast, step), side);
                step += (float)__reduce_min_sync(~0u, alive ? (int)leap : 1 << 22);
            }
#elif V_LEAP_ALONE
            if (!samples)
                step += steps_across(map, cache, middle_of_step(&cast, step), side);
#else
            if (any_lane(alive & (side > 0)))
                step +=
                    choose(side > 0, steps_across(map, cache, middle_of_step(&cast, step), side),
                           spread(0));
#endif
        }
        const real first = step;
        if (samples)
            step += (float)style.batch;
        /* Asked for before the batch, so that the answer is there after it. */
        if (style.skips)
            entry = read_skip_map(map, style, octant_start, middle_of_step(&cast, step));
        if (samples && any_lane(alive))
            take_batch(frame, style, &cast, first, end, &sum);
        alive = (step < end) & is_open(style, &sum);
    }

    const real length = cache_get(cache, CACHED_LENGTH);
    take_last_step(frame, style, &cast, length, end + 1.0f > length, &sum);
    return color_of(frame, style, &sum, length > 0);
}
