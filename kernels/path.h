/* Path tracing. Between bounces a path is wholly in its ray cache, so the march has the registers.
 *
 * Light is linear here. Where the gradient is strong, a collision is a surface: matte, under a thin
 * gloss. Elsewhere the medium scatters evenly in all directions. */
#pragma once

#include "lanes/pixels.h"
#include "march.h"
#include "random.h"

#define KEY_SPREAD 0.08f /* the key light's radius as seen from the volume, in radians */

MARCH_INLINE void cache_put_bits(ray_cache cache, int slot, bits value) {
    real same;
    memcpy(&same, &value, sizeof same);
    cache_put(cache, slot, same);
}

MARCH_INLINE bits cache_get_bits(ray_cache cache, int slot) {
    const real same = cache_get(cache, slot);
    bits value;
    memcpy(&value, &same, sizeof value);
    return value;
}

/* Marches until the light that gets through has fallen to `chance`. */
MARCH_INLINE ray_sum fly(const marcher *m, const ray *cast, real chance) {
    ray_sum sum = empty_sum();
    sum.depth_ahead = -logarithm2(chance);
    march(m, cast, all_steps(), &sum);
    return sum;
}

/* Sends a path from the camera. Returns the lanes in which it meets the volume's box. */
MARCH_INLINE mask begin_path(const marcher *m, pixel_group group) {
    const real column = coordinates_of(group, false), row = coordinates_of(group, true);
    const bits pixel = (bits)(to_whole(column) + to_whole(row) * 65536);
    cache_put_bits(m->cache, CACHED_SEED, hashed(hashed(pixel) + m->frame->light.seed));
    const ray cast = cast_from_camera(m, column, row);
    /* It starts a step before a cut, so that the first bounce finds that cut again. */
    const real lead = m->style.cuts ? only(entered_through_cut(m), spread(1)) : spread(0);
    cache_put3(m->cache, CACHED_POSITION, point_at(&cast, -lead));
    cache_put3(m->cache, CACHED_DIRECTION, transformed(m->frame->light.from_stride, cast.stride));
    cache_put3(m->cache, CACHED_THROUGHPUT, vec3_all(1));
    cache_put3(m->cache, CACHED_RADIANCE, vec3_all(0));
    cache_put(m->cache, CACHED_COVERAGE, spread(0));
    return cast.length > 0;
}

/* What a path meets at a collision. Directions are in the world. */
typedef struct {
    vec3 at, albedo;
    mask is_surface;
    vec3 normal, mirror;
    real gloss; /* the share of the light that the gloss reflects */
} collision;

MARCH_INLINE collision collide(const marcher *m, const ray *cast, const ray_sum *flight,
                               vec3 direction, bits *random) {
    const march_light *light = &m->frame->light;
    collision met;
    met.at = point_at(cast, flight->stop);
    met.albedo = vec3_of(power(flight->color.x, spread(2.2f)), power(flight->color.y, spread(2.2f)),
                         power(flight->color.z, spread(2.2f)));
    const vec3 gradient = gradient_at(m, met.at, flight->transmittance == 0);
    met.is_surface = next_random(random) < length_of(light, gradient) * light->surface_scale;
    if (m->style.cuts)
        met.is_surface = met.is_surface |
                         (entered_through_cut(m) & (flight->stop < m->frame->bounds.face_steps));
    met.normal = transformed_by_transpose(
        light->to_stride, turned_against(visible_normal(m, gradient, flight->stop), cast->stride));
    met.mirror = along(direction, met.normal, -2.0f * dot(direction, met.normal));
    met.gloss = only(met.is_surface, spread(light->specular < 6 ? 0.15f * light->specular : 0.9f));
    met.at = along(met.at, transformed(light->to_stride, met.normal),
                   only(met.is_surface, spread(light->lift)));
    return met;
}

/* What a collision sends back along the path, of a key light that makes white paper 1. */
MARCH_INLINE vec3 reflected_key(const march_light *light, const collision *met, vec3 to_key) {
    const real facing = choose(met->is_surface, saturated(dot(met->normal, to_key)), spread(0.25f));
    const real shine = met->gloss * facing * (0.5f * light->specular_power + 1.0f) *
                       power(saturated(dot(met->mirror, to_key)), spread(light->specular_power));
    return along(vec3_of(shine, shine, shine), met->albedo, (1.0f - met->gloss) * facing);
}

/* Turns the path, and gives what it keeps of its light. */
MARCH_INLINE vec3 scatter(const march_light *light, const collision *met, bits *random,
                          vec3 *direction) {
    const vec3 anywhere = random_direction(random);
    const mask glossy = next_random(random) < met->gloss;
    const real roughness = 2.0f * inverse_root(spread(light->specular_power + 4));
    *direction =
        normalised(choose3(glossy, along(met->mirror, anywhere, roughness),
                           along(anywhere, met->normal, only(met->is_surface, spread(1)))));
    return choose3(glossy, vec3_all(1), met->albedo);
}

/* Takes the living paths to their next collision and on. Returns those that live still. The others
 * keep their results. */
MARCH_INLINE mask bounce_path(const marcher *m, int bounce, mask alive) {
    const march_light *light = &m->frame->light;
    const bits seed = cache_get_bits(m->cache, CACHED_SEED);
    const uint32_t pass = (uint32_t)m->frame->film.pass;
    bits random = hashed(hashed(seed + pass) + (uint32_t)bounce);
    /* The first flights of a pixel's passes are spread evenly, which settles its opacity sooner. */
    const real chance =
        bounce == 0 ? fraction_of(seed + pass * GOLDEN_RATIO_BITS) : next_random(&random);

    const ray cast =
        cast_onward(m, cache_get3(m->cache, CACHED_POSITION),
                    transformed(light->to_stride, cache_get3(m->cache, CACHED_DIRECTION)), alive);
    const ray_sum flight = fly(m, &cast, chance);
    const mask collides =
        alive & (flight.transmittance == 0) & (spread((float)bounce) < (float)light->bounces);
    const mask escapes = alive & (flight.transmittance > 0);
    vec3 throughput = cache_get3(m->cache, CACHED_THROUGHPUT);
    if (bounce == 0)
        cache_put(m->cache, CACHED_COVERAGE, only(collides, spread(1)));
    else
        cache_put3(m->cache, CACHED_RADIANCE,
                   along(cache_get3(m->cache, CACHED_RADIANCE), throughput,
                         only(escapes, spread(light->sky))));
    if (!any_ray(collides))
        return collides;

    vec3 direction = cache_get3(m->cache, CACHED_DIRECTION);
    const collision met = collide(m, &cast, &flight, direction, &random);
    const vec3 to_key =
        normalised(along(transformed(light->from_stride, vec3_from(light->key_stride)),
                         random_direction(&random), spread(KEY_SPREAD)));
    const vec3 keyed = times(throughput, reflected_key(light, &met, to_key));
    throughput = times(throughput, scatter(light, &met, &random, &direction));

    /* Russian roulette: a dim path mostly ends, and makes up for that when it does not. */
    const real brightest = greater(throughput.x, greater(throughput.y, throughput.z));
    const real odds = bounce == 0 ? spread(1) : clamped(2.0f * brightest, 1e-3f, 1);
    const mask lives = collides & (next_random(&random) < odds);
    cache_put3(m->cache, CACHED_POSITION, met.at);
    cache_put3(m->cache, CACHED_DIRECTION, direction);
    cache_put3(m->cache, CACHED_THROUGHPUT,
               choose3(lives, scaled(throughput, 1.0f / odds), vec3_all(0)));

    const mask wants_key = collides & (light->key * (keyed.x + keyed.y + keyed.z) > 0);
    const ray shadow = cast_onward(m, met.at, transformed(light->to_stride, to_key), wants_key);
    const mask sees_key = wants_key & (fly(m, &shadow, next_random(&random)).transmittance > 0);
    const vec3 radiance = cache_get3(m->cache, CACHED_RADIANCE);
    cache_put3(m->cache, CACHED_RADIANCE,
               choose3(sees_key, along(radiance, keyed, spread(light->key)), radiance));
    return lives;
}

MARCH_INLINE rgba path_result(const marcher *m) {
    return rgba_of(cache_get3(m->cache, CACHED_RADIANCE), cache_get(m->cache, CACHED_COVERAGE));
}

MARCH_INLINE rgba trace_path(const marcher *m, pixel_group group) {
    mask alive = begin_path(m, group);
    ROLLED
    for (int bounce = 0; any_ray(alive); bounce++)
        alive = bounce_path(m, bounce, alive);
    return path_result(m);
}
