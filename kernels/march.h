/* The march. Every backend, instruction set, mode and kind of ray goes through this one loop. */
#pragma once

#include "layers.h"

/* ---- Leaping over empty space; see cells.h --------------------------------------------------- */

/* Where the map starts for a ray's octant. */
MARCH_INLINE vint octant_start_of(const march_skip_map *map, const ray *r) {
    const vec3 way = r->inv_stride;
    const vfloat octant =
        masked(way.x < 0, splat(1)) + masked(way.y < 0, splat(2)) + masked(way.z < 0, splat(4));
    return to_int(octant) * map->cell_count;
}

/* Narrows `middles` to the steps that touch the box around all that shows. */
MARCH_INLINE interval within_occupied_box(const march_skip_map *map, const ray *r,
                                          interval middles) {
    const interval box = within_box(all_steps(), r->origin, r->inv_stride, map->low, map->high);
    middles.from = vmax(box.from - 0.5f, middles.from);
    middles.to = masked(box.from <= box.to, vmin(box.to + 0.5f, middles.to));
    return middles;
}

/* Where, in cells, a step is judged: at its middle, or from its first end on. */
MARCH_INLINE vec3 cell_at_step(const marcher *m, const ray *r, vfloat step) {
    const march_skip_map *map = &m->layer->skip;
    const vec3 at = point_at(r, samples_ends(m->style) ? step : step + 0.5f);
    const vec3 bias = m->style.bricked ? vec3_from(map->bias) : splat3(map->bias[0]);
    return madd(bias, at, splat(map->per_texel));
}

/* Safe at any step, as finished rays run past the box. */
MARCH_INLINE vint read_skip_map(const marcher *m, vint octant_start, const ray *r, vfloat step) {
    const march_skip_map *map = &m->layer->skip;
    const vec3 cell = cell_at_step(m, r, step);
    const vfloat number =
        vround(cell.x) + vround(cell.y) * map->row_cells + vround(cell.z) * map->slice_cells;
    const vint index = octant_start + index_at_most(to_int(number), map->cell_count - 1);
    return m->style.mode & KEEPS_MAXIMUM ? gather_word(map->entries, index, 4)
                                         : gather_byte(map->entries, index);
}

/* The side, in cells, of the cube ahead that cannot matter; 0 if the ray's own cell can. */
MARCH_INLINE vfloat empty_cube_side(march_style style, vint entry, vfloat maximum) {
    if (!(style.mode & KEEPS_MAXIMUM))
        return to_float(entry);
    const vint reached = to_int(maximum * 255.0f + 0.001f);
    vfloat side = masked((entry & 0xff) <= reached, splat(1));
    side = vselect((entry >> 8 & 0xff) <= reached, splat(2), side);
    side = vselect((entry >> 16 & 0xff) <= reached, splat(4), side);
    return vselect((entry >> 24 & 0xff) <= reached, splat(8), side);
}

MARCH_INLINE vfloat to_far_face(vfloat cell, vfloat inv_stride, vfloat reach) {
    return reach * vabs(inv_stride) - (cell - vround(cell)) * inv_stride;
}

/* How many steps, from `step` on, the cube ahead holds: the least over the axes of
 *
 *     cell_size * (the distance to the cube's far face, in cells) / |stride|.
 *
 * A leap is a whole number of steps, so the samples that remain do not move. A step that is judged
 * by its ends needs both inside: the field is continuous, so every value between them is then in
 * the cube too. */
MARCH_INLINE vfloat steps_in_cube(const marcher *m, const ray *r, vfloat step, vfloat side) {
    const vec3 cell = cell_at_step(m, r, step), way = r->inv_stride;
    const vfloat reach = side - 0.5f; /* from the centre of the ray's cell */
    const vfloat inside = m->layer->skip.cell_size * vmin(vmin(to_far_face(cell.x, way.x, reach),
                                                               to_far_face(cell.y, way.y, reach)),
                                                          to_far_face(cell.z, way.z, reach));
    const vfloat steps = samples_ends(m->style) ? vmax(vround(inside - 0.5f), splat(0))
                                                : vmax(vround(inside + 0.5f), splat(1));
    return masked(side > 0, steps);
}

/* The first step, from `step` on, at which the marcher's layer may not be clear. */
MARCH_INLINE vfloat next_step_in_layer(marcher m, const ray *r, vfloat step) {
    m.style.preintegrated = true; /* judged by their ends, steps are clear for any sampling */
    const march_skip_map *map = &m.layer->skip;
    const ray own = ray_in_layer(&m, r);
    const interval box = within_box(all_steps(), own.origin, own.inv_stride, map->low, map->high);
    const vmask inside = (step >= box.from) & (step + 1.0f <= box.to);
    vfloat next = vmax(step, vround(vmin(box.from, r->length) - 0.5f));
    if (m.style.skips && any_lane(inside)) {
        const vint entry = read_skip_map(&m, octant_start_of(map, &own), &own, step);
        next = vselect(inside, step + steps_in_cube(&m, &own, step, to_float(entry)), next);
    }
    return vselect((box.from < box.to) & (step < box.to), next, r->length + 1.0f);
}

/* The least leap of any layer. A layer's map is read only once the ray has made its last leap. */
MARCH_BULKY vfloat leap_over_layers(const marcher *m, const ray *r, vfloat step, vmask alive) {
    vfloat least = r->length + 1.0f;
    ROLLED
    for (int layer = 0; layer < m->frame->layer_count; layer++) {
        const int slot = next_step_slot(m->style, layer);
        vfloat next = cache_get(m->cache, slot);
        const vmask due = alive & (next <= step);
        if (any_lane(due)) {
            next = vselect(due, next_step_in_layer(focus_on(m, layer), r, step), next);
            cache_put(m->cache, slot, next);
        }
        least = vmin(next, least);
    }
    return masked(alive, vmax(least - step, splat(0)));
}

/* ---- Stepping -------------------------------------------------------------------------------- */

/* Takes `count` steps of length `dt` from `first` on, as far as they start before `end`. */
MARCH_INLINE void take_steps(const marcher *m, const ray *r, vfloat first, vfloat end, int count,
                             vfloat dt, bool is_last, accumulator *acc) {
    if (HAS(m->style, mixes)) {
        take_mixed_steps(m, r, first, end, count, dt, acc);
        return;
    }
    vfloat values[MAX_BATCH + 1];
    if (!fetch_steps(m, r, first, end, count, dt, values))
        return;
    step_end front = step_end_of(m, values[0]);
    UNROLLED
    for (int i = 0; i < count; i++) {
        const march_step step = {first + (float)i,
                                 dt,
                                 is_last,
                                 end - first > (float)i,
                                 values[i],
                                 front,
                                 step_end_of(m, values[i + 1])};
        blend_step(m, r, step, acc);
        front = step.back;
    }
}

/* What is left of a ray after its full steps, if it is to be taken here; see CACHED_LAST_STEP. */
MARCH_INLINE vfloat last_step_within(const ray *r, interval middles) {
    const vfloat middle = 0.5f * (to_float(to_int(r->length)) + r->length);
    return masked((middle >= middles.from) & (middle < middles.to), r->length);
}

MARCH_BULKY accumulator with_short_step(marcher m, ray r, vfloat first, vfloat dt,
                                        accumulator acc) {
    m.style.is_general = true;
    take_steps(&m, &r, first, first + masked(dt > 0, splat(1)), 1, dt, true, &acc);
    return acc;
}

MARCH_INLINE void take_last_step(const marcher *m, const ray *r, accumulator *acc) {
    vfloat dt;
    const vfloat first = to_float(floor_fract(cache_get(m->cache, CACHED_LAST_STEP), &dt));
    if (any_lane((dt > 0) & is_open(m->style, acc)))
        *acc = with_short_step(*m, *r, first, dt, *acc);
}

/* The first step whose middle is at or past `steps`. */
MARCH_INLINE vfloat first_step_from(vfloat steps) {
    const vfloat step = vround(steps);
    return step - masked(step - 0.5f >= steps, splat(1));
}

/* A maximum is the same in any order of steps, and the higher it starts, the more is skipped. */
MARCH_INLINE void scout_for_maximum(const marcher *m, const ray *r, vfloat first, vfloat end,
                                    accumulator *acc) {
    enum { SCOUTS = 8 };
    const vfloat gap = (end - first) * (1.0f / SCOUTS);
    if (IS_PLACED(m->style) && m->style.is_general)
        return; /* they would double the size of its code */
    UNROLLED
    for (int i = 0; i < SCOUTS; i++)
        take_steps(m, r, vround(first + gap * ((float)i + 0.5f)), end, 1, splat(1), false, acc);
}

/* Adds to `acc` the steps of a ray whose middles lie in `middles`. */
MARCH_INLINE void march(const marcher *m, const ray *r, interval middles, accumulator *acc) {
    const march_style style = m->style;
    const bool skips = style.skips && !HAS(style, mixes);
    const ray own = HAS(style, mixes) ? *r : ray_in_layer(m, r);
    if (skips)
        middles = within_occupied_box(&m->layer->skip, &own, middles);
    for (int layer = 0; HAS(style, mixes) && layer < m->frame->layer_count; layer++)
        cache_put(m->cache, next_step_slot(style, layer), splat(0));
    cache_put(m->cache, CACHED_LAST_STEP, last_step_within(r, middles));
    const vfloat end = vmin(first_step_from(middles.to), to_float(to_int(r->length)));
    vfloat step = vmin(first_step_from(middles.from), end);

    if (style.mode & KEEPS_MAXIMUM && skips && any_lane(step < end))
        scout_for_maximum(m, r, step, end, acc);

    const vint octant_start = octant_start_of(&m->layer->skip, &own);
    vmask alive = (step < end) & is_open(style, acc);
    vint entry = octant_start;
    if (skips && any_lane(alive))
        entry = read_skip_map(m, octant_start, &own, step);
    while (any_ray(alive)) {
        vfloat leap = HAS(style, mixes) ? leap_over_layers(m, r, step, alive) : splat(0);
        if (skips) {
            const vfloat side = empty_cube_side(style, entry, acc->maximum);
            if (any_lane(alive & (side > 0)))
                leap = steps_in_cube(m, &own, step, side);
        }
        /* While its neighbours sample, a ray that lands near them samples too: it costs no time. */
        const float near = style.mode & KEEPS_MAXIMUM ? 1 : 8;
        const bool samples = any_ray(alive & (leap == 0)) && any_lane(leap < near);
        const vfloat first = step + leap;
        step = samples ? first + (float)style.batch : first;
        /* Asked for before the batch, so that the answer is there after it. */
        if (skips)
            entry = read_skip_map(m, octant_start, &own, step);
        if (samples && any_lane(alive))
            take_steps(m, r, first, end, style.batch, splat(1), false, acc);
        alive = (step < end) & is_open(style, acc);
    }
    take_last_step(m, r, acc);
}

/* Marches all the layers of a mode that absorbs. */
MARCH_BULKY void march_all_layers(const marcher *m, const ray *r, interval middles,
                                  accumulator *acc) {
    marcher all = *m;
    all.style.mixes = true;
    all.style.mode = (march_mode)(ABSORBS | (m->style.mode & SCATTERS));
    march(&all, r, middles, acc);
}

/* Marches one layer, of a mode that takes them one by one. It has the steps whose middles it holds.
 */
MARCH_BULKY void march_one_layer(const marcher *m, const ray *r, interval middles,
                                 accumulator *acc) {
    const interval box = span_in_layer(m, r);
    middles.from = vmax(box.from, middles.from);
    middles.to = masked(box.from < box.to, vmin(box.to, middles.to));
    marcher one = *m;
    one.style.placed = true;
    one.style.mixes = false;
    one.style.mode = (march_mode)(m->style.mode & ~(ABSORBS | SCATTERS));
    one.style.preintegrated = false;
    march(&one, r, middles, acc);
}
