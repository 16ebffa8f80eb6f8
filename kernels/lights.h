/* The lights of a physical path: a round key light, and an environment map. Both are infinitely far
 * off. Directions are in the world, and densities are per solid angle. */
#pragma once

#include "random.h"

MARCH_INLINE vfloat luminance_of(vec3 color) {
    return 0.2126f * color.x + 0.7152f * color.y + 0.0722f * color.z;
}

/* The radiance, and as alpha the density with which aim_at_sky chooses a direction in it. */
MARCH_INLINE rgba sky_texel(const march_studio *studio, vint index) {
    rgba pair[2];
    gather_entries(studio->map->texels, index, pair);
    return rgba_of(mul3(rgb_of(pair[0]), vec3_from(studio->sky_color)), pair[0].alpha);
}

/* The pair's cell gives the texel, and its place in the cell that in the texel. */
MARCH_INLINE vec3 aim_at_sky(const march_studio *studio, random_pair pair, rgba *sky) {
    vfloat up, along;
    const vint cell = floor_fract(pair.u * (float)AIMS_ACROSS, &up) * AIMS_ACROSS +
                      floor_fract(pair.v * (float)AIMS_ACROSS, &along);
    const vint texel = gather_word(studio->map->aims, cell, 4);
    *sky = sky_texel(studio, texel);
    const vfloat column = to_float(texel & (MAP_COLUMNS - 1));
    const vfloat row = (to_float(texel) - column) * (1.0f / MAP_COLUMNS);
    return transform_transposed(studio->to_map,
                                direction_at((row + up) * (2.0f / MAP_ROWS) - 1.0f,
                                             (column + along) * (1.0f / MAP_COLUMNS)));
}

MARCH_INLINE vec3 aim_at_key(const march_studio *studio, random_pair pair) {
    return turned_onto(vec3_from(studio->to_key), direction_in_cap(pair, splat(studio->key_depth)));
}

MARCH_INLINE float key_density(const march_studio *studio) {
    return 1 / (2 * PI * studio->key_depth);
}

MARCH_INLINE vmask meets_key(const march_studio *studio, vec3 direction) {
    const vec3 off_key = madd(direction, vec3_from(studio->to_key), splat(-1));
    return dot(off_key, off_key) < 2 * studio->key_depth;
}

MARCH_INLINE rgba sky_toward(const march_studio *studio, vec3 direction) {
    const vec3 in_map = transform(studio->to_map, direction);
    const vint row = to_int(vclamp((in_map.z + 1.0f) * (0.5f * MAP_ROWS), 0, MAP_ROWS - 1));
    const vint column = to_int(vclamp(turn_of(in_map) * (float)MAP_COLUMNS, 0, MAP_COLUMNS - 1));
    return sky_texel(studio, row * MAP_COLUMNS + column);
}

/* A direction may come from aiming at a light or from the surface. This is the weight of the
 * `own` way, over its density: the power heuristic of Veach and Guibas, "Optimally combining
 * sampling techniques for Monte Carlo rendering", SIGGRAPH 1995. */
MARCH_INLINE vfloat weight_over_density(vfloat own, vfloat other) {
    return own / (own * own + other * other + 1e-20f);
}
