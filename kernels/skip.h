/* Leaping over cells that cannot change a pixel. A leap is a whole number of steps, so the samples
 * that remain are where they would have been. */
#pragma once

#include "ray.h"

/* Where the map starts for a ray's octant. */
MARCH_INLINE whole octant_start_of(const march_skip_map *map, const ray *cast) {
    const vec3 way = cast->steps_per_texel;
    const real octant =
        only(way.x < 0, spread(1)) + only(way.y < 0, spread(2)) + only(way.z < 0, spread(4));
    return to_whole(octant) * map->cell_count;
}

/* Narrows `middles` to the steps that touch the box around all that shows. */
MARCH_INLINE interval near_content(const march_skip_map *map, const ray *cast, interval middles) {
    const interval box =
        within_box(all_steps(), cast->entry, cast->steps_per_texel, map->low, map->high);
    middles.from = greater(box.from - 0.5f, middles.from);
    middles.to = only(box.from <= box.to, lesser(box.to + 0.5f, middles.to));
    return middles;
}

/* Where, in cells, a step is judged: at its middle, or from its first end on. */
MARCH_INLINE vec3 cell_at_step(const marcher *m, const ray *cast, real step) {
    const march_skip_map *map = &m->frame->skip;
    const vec3 at = point_at(cast, m->style.by_ends ? step : step + 0.5f);
    const vec3 bias = m->style.bricked ? vec3_from(map->bias) : vec3_all(map->bias[0]);
    return along(bias, at, spread(map->per_texel));
}

/* Safe at any step, as finished rays run past the box. */
MARCH_INLINE whole read_skip_map(const marcher *m, whole octant_start, const ray *cast, real step) {
    const march_skip_map *map = &m->frame->skip;
    const vec3 cell = cell_at_step(m, cast, step);
    const real number =
        rounded(cell.x) + rounded(cell.y) * map->row_cells + rounded(cell.z) * map->slice_cells;
    const whole index = octant_start + index_at_most(to_whole(number), map->cell_count - 1);
    return m->style.mode == MARCH_PEAK ? load_word(map->entries, index, 4)
                                       : load_byte(map->entries, index);
}

/* The side, in cells, of the cube ahead that cannot matter; 0 if the ray's own cell can. */
MARCH_INLINE real harmless_cells(march_style style, whole entry, real peak) {
    if (style.mode != MARCH_PEAK)
        return to_real(entry);
    const whole reached = to_whole(peak * 255.0f + 0.001f);
    real side = only((entry & 0xff) <= reached, spread(1));
    side = choose((entry >> 8 & 0xff) <= reached, spread(2), side);
    side = choose((entry >> 16 & 0xff) <= reached, spread(4), side);
    return choose((entry >> 24 & 0xff) <= reached, spread(8), side);
}

MARCH_INLINE real to_far_face(real cell, real steps_per_texel, real reach) {
    return reach * magnitude(steps_per_texel) - (cell - rounded(cell)) * steps_per_texel;
}

/* How many steps, from `step` on, the cube ahead holds. A step that is judged by its ends needs
 * both inside: the field is continuous, so every value between them is then in the cube too. */
MARCH_INLINE real steps_in_cube(const marcher *m, const ray *cast, real step, real side) {
    const vec3 cell = cell_at_step(m, cast, step), way = cast->steps_per_texel;
    const real reach = side - 0.5f; /* from the centre of the ray's cell */
    const real inside = m->frame->skip.cell_size * lesser(lesser(to_far_face(cell.x, way.x, reach),
                                                                 to_far_face(cell.y, way.y, reach)),
                                                          to_far_face(cell.z, way.z, reach));
    const real steps = m->style.by_ends ? greater(rounded(inside - 0.5f), spread(0))
                                        : greater(rounded(inside + 0.5f), spread(1));
    return only(side > 0, steps);
}
