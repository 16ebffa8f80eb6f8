/* Leaping over cells that cannot change a pixel. A leap is a whole number of steps, so the samples
 * that remain are where they would have been. */
#pragma once

#include "ray.h"
#include "ray_cache.h"

/* Readies a ray for leaping. Returns where the map of its octant starts. */
MARCH_INLINE whole begin_skipping(const march_skip_map *map, const ray *cast, ray_cache cache) {
    const vec3 per_texel = cast->steps_per_texel;
    cache_put(cache, CACHED_STEPS_PER_CELL_X, per_texel.x * map->cell_size);
    cache_put(cache, CACHED_STEPS_PER_CELL_Y, per_texel.y * map->cell_size);
    cache_put(cache, CACHED_STEPS_PER_CELL_Z, per_texel.z * map->cell_size);
    const real octant = choose(per_texel.x < 0, spread(1), spread(0)) +
                        choose(per_texel.y < 0, spread(2), spread(0)) +
                        choose(per_texel.z < 0, spread(4), spread(0));
    return to_whole(octant) * map->cell_count;
}

/* The steps outside of which a ray meets nothing that shows; `from` is whole. */
MARCH_INLINE interval steps_near_content(const march_skip_map *map, const ray *cast) {
    const interval all = {spread(0), cast->length};
    interval near = within_box(all, cast->entry, cast->steps_per_texel, map->low, map->high);
    const mask meets = near.from <= near.to;
    near.from = choose(meets, greater(rounded(near.from - 1.0f), spread(0)), spread(0));
    near.to = choose(meets, near.to, spread(0));
    return near;
}

MARCH_INLINE vec3 in_cells(const march_skip_map *map, vec3 at) {
    return vec3_of(at.x * map->per_texel + map->bias, at.y * map->per_texel + map->bias,
                   at.z * map->per_texel + map->bias);
}

/* Safe at any position, as finished rays run past the box. */
MARCH_INLINE whole read_skip_map(const march_skip_map *map, march_style style, whole octant_start,
                                 vec3 at) {
    const vec3 cell = in_cells(map, at);
    const real number =
        rounded(cell.x) + rounded(cell.y) * map->row_cells + rounded(cell.z) * map->slice_cells;
    const whole index = octant_start + index_at_most(to_whole(number), map->cell_count - 1);
    return style.mode == MARCH_PEAK ? load_word(map->entries, index, 4)
                                    : load_byte(map->entries, index);
}

/* The side, in cells, of the cube ahead that cannot matter; 0 if the ray's own cell can. */
MARCH_INLINE real harmless_cells(march_style style, whole entry, real peak) {
    if (style.mode != MARCH_PEAK)
        return to_real(entry);
    const whole reached = to_whole(saturated(peak) * 255.0f + 0.001f);
    real side = choose((entry & 0xff) <= reached, spread(1), spread(0));
    side = choose((entry >> 8 & 0xff) <= reached, spread(2), side);
    side = choose((entry >> 16 & 0xff) <= reached, spread(4), side);
    return choose((entry >> 24 & 0xff) <= reached, spread(8), side);
}

MARCH_INLINE real steps_to_far_face(real cell, real steps_per_cell, real reach) {
    return reach * magnitude(steps_per_cell) - (cell - rounded(cell)) * steps_per_cell;
}

/* The steps from the sample `at` to the first one beyond the cube of `side` cells ahead. */
MARCH_INLINE real steps_across(const march_skip_map *map, ray_cache cache, vec3 at, real side) {
    const vec3 cell = in_cells(map, at);
    const real reach = side - 0.5f; /* from the centre of the ray's cell */
    const real x = steps_to_far_face(cell.x, cache_get(cache, CACHED_STEPS_PER_CELL_X), reach);
    const real y = steps_to_far_face(cell.y, cache_get(cache, CACHED_STEPS_PER_CELL_Y), reach);
    const real z = steps_to_far_face(cell.z, cache_get(cache, CACHED_STEPS_PER_CELL_Z), reach);
    return greater(rounded(lesser(lesser(x, y), z) + 0.5f), spread(1));
}
