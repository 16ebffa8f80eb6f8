/* Path tracing: a Monte Carlo estimate of the volume rendering equation,
 *
 *     L(x, w) = integral of T(t) sigma_t(t) albedo(t) L_scattered(t, w) dt + T(end) L_sky,
 *     T(t)    = 2^-(integral of sigma_t from 0 to t),
 *
 * with t in steps, and linear radiance in units of white paper. A free flight marches until T falls
 * to a uniform random number, so T sigma_t cancels and only the albedo enters the throughput. See
 * Novak, Georgiev, Hanika and Jarosz, "Monte Carlo methods for volumetric light transport
 * simulation", Computer Graphics Forum 37(2), 2018.
 *
 * The stronger the gradient, the likelier a collision is a surface: matte, under a thin gloss.
 * Otherwise it scatters isotropically. That hybrid follows Kroes, Post and Botha, "Exposure Render:
 * an interactive photo-realistic volume rendering framework", PLoS ONE 7(7), 2012.
 *
 * Between bounces a path is wholly in its ray cache, so the march has the registers. */
#pragma once

#include "march.h"

/* ---- Random numbers that depend only on a seed and a count, so any order repeats ------------- */

/* MurmurHash3's final mixing. */
MARCH_INLINE vuint hash32(vuint value) {
    value = (value ^ value >> 16) * 0x85ebca6bU;
    value = (value ^ value >> 13) * 0xc2b2ae35U;
    return value ^ value >> 16;
}

/* Above 0 and below 1. */
MARCH_INLINE vfloat to_unit_float(vuint value) {
    return (to_float((vint)(value >> 9)) + 0.5f) * (1.0f / (1 << 23));
}

#define GOLDEN_RATIO_BITS 0x9e3779b9U

MARCH_INLINE vfloat next_random(vuint *state) {
    *state += GOLDEN_RATIO_BITS;
    return to_unit_float(hash32(*state));
}

/* Uniform over the sphere. */
MARCH_INLINE vec3 random_direction(vuint *state) {
    const vfloat z = 2.0f * next_random(state) - 1.0f;
    const vfloat half_angle = 3.14159265f * (next_random(state) - 0.5f),
                 squared = half_angle * half_angle;
    const vfloat sine =
        half_angle *
        (1.0f + squared * (-0.1666568f + squared * (0.0083124f - squared * 0.0001849f)));
    const vfloat cosine =
        1.0f + squared * (-0.4999356f + squared * (0.0415070f - squared * 0.0012758f));
    const vfloat ring_squared = 1.0f - z * z, ring = ring_squared * vrsqrt(ring_squared);
    return vec3_of(ring * (cosine * cosine - sine * sine), ring * 2.0f * sine * cosine, z);
}

/* ---- Paths ----------------------------------------------------------------------------------- */

#define KEY_SPREAD 0.08f /* the key light's radius as seen from the volume, in radians */

MARCH_INLINE void cache_put_bits(ray_cache cache, int slot, vuint value) {
    vfloat same;
    memcpy(&same, &value, sizeof same);
    cache_put(cache, slot, same);
}

MARCH_INLINE vuint cache_get_bits(ray_cache cache, int slot) {
    const vfloat same = cache_get(cache, slot);
    vuint value;
    memcpy(&value, &same, sizeof value);
    return value;
}

/* Marches until the transmittance has fallen to `xi`. */
MARCH_INLINE accumulator free_flight(const marcher *m, const ray *r, vfloat xi) {
    accumulator acc = empty_accumulator();
    acc.optical_depth = -vlog2(xi);
    if (IS_PLACED(m->style))
        march_all_layers(m, r, all_steps(), &acc);
    else
        march(m, r, all_steps(), &acc);
    return acc;
}

/* Sends a path from the camera. Returns the lanes in which it meets the volume's box. */
MARCH_INLINE vmask begin_path(const marcher *m, pixel_group group) {
    const vfloat column = coordinates_of(group, false), row = coordinates_of(group, true);
    const vuint pixel = (vuint)(to_int(column) + to_int(row) * 65536);
    cache_put_bits(m->cache, CACHED_SEED, hash32(hash32(pixel) + m->frame->light.seed));
    const ray r = cast_from_camera(m, column, row);
    /* It starts a step before a cut, so that the first bounce finds that cut again. */
    const vfloat lead = m->style.cuts ? masked(entered_through_cut(m), splat(1)) : splat(0);
    cache_put3(m->cache, CACHED_POSITION, point_at(&r, -lead));
    cache_put3(m->cache, CACHED_DIRECTION, transform(m->frame->light.from_stride, r.stride));
    cache_put3(m->cache, CACHED_THROUGHPUT, splat3(1));
    cache_put3(m->cache, CACHED_RADIANCE, splat3(0));
    cache_put(m->cache, CACHED_COVERAGE, splat(0));
    return r.length > 0;
}

/* What a path meets at a collision. Directions are in the world. */
typedef struct {
    vec3 at, albedo;
    vmask is_surface;
    vec3 normal, mirror;
    vfloat gloss; /* the fraction of the light that the gloss reflects */
} collision;

MARCH_INLINE vec3 to_linear(vec3 color) {
    return vec3_of(vpow(color.x, splat(2.2f)), vpow(color.y, splat(2.2f)),
                   vpow(color.z, splat(2.2f)));
}

/* The normal that faces the ray, and the chance that there is a surface to have it. */
MARCH_INLINE vec3 normal_at_collision(const marcher *m, const ray *r, const accumulator *flight,
                                      vfloat *surface) {
    const vmask collides = flight->transmittance == 0;
    if (!IS_PLACED(m->style)) {
        const vec3 gradient = gradient_at(m, point_at(r, flight->stop), collides);
        *surface = gradient_length(m->layer, gradient) * m->layer->surface_scale;
        return face_forward(visible_normal(m, normal_at(m, gradient), flight->stop), r->stride);
    }
    marcher lit = *m;
    lit.style.lighting = LIGHT_SOFT; /* the kind that keeps normals */
    const vfloat first = to_float(to_int(flight->stop));
    const step_run run = {first, first + masked(collides, splat(1)),
                          vmin(r->length - first, splat(1)), flight->stop - first, 1};
    coefficients mixed;
    mix_layers(&lit, r, &run, false, &mixed);
    *surface = mixed.surface;
    return mixed.normal;
}

MARCH_INLINE collision collide(const marcher *m, const ray *r, const accumulator *flight,
                               vec3 direction, vuint *random) {
    const march_light *light = &m->frame->light;
    collision hit;
    hit.at = point_at(r, flight->stop);
    hit.albedo = to_linear(flight->color);
    vfloat surface;
    const vec3 normal = normal_at_collision(m, r, flight, &surface);
    hit.is_surface = next_random(random) < surface;
    if (m->style.cuts)
        hit.is_surface = hit.is_surface |
                         (entered_through_cut(m) & (flight->stop < m->frame->bounds.face_steps));
    hit.normal = transform_transposed(light->to_stride, normal);
    if (IS_PLACED(m->style))
        hit.normal = normalize3(hit.normal);
    hit.mirror = madd(direction, hit.normal, -2.0f * dot(direction, hit.normal));
    hit.gloss = masked(hit.is_surface, splat(light->specular < 6 ? 0.15f * light->specular : 0.9f));
    hit.at = madd(hit.at, transform(light->to_stride, hit.normal),
                  masked(hit.is_surface, splat(light->lift)));
    return hit;
}

/* The BSDF times the cosine, toward a key light that makes white paper 1. */
MARCH_INLINE vec3 evaluate_bsdf(const march_light *light, const collision *hit, vec3 to_key) {
    const vfloat facing =
        vselect(hit->is_surface, vsaturate(dot(hit->normal, to_key)), splat(0.25f));
    const vfloat shine = hit->gloss * facing * (0.5f * light->specular_power + 1.0f) *
                         vpow(vsaturate(dot(hit->mirror, to_key)), splat(light->specular_power));
    return madd(vec3_of(shine, shine, shine), hit->albedo, (1.0f - hit->gloss) * facing);
}

/* Turns the path, and returns the factor on its throughput. */
MARCH_INLINE vec3 sample_bsdf(const march_light *light, const collision *hit, vuint *random,
                              vec3 *direction) {
    const vec3 anywhere = random_direction(random);
    const vmask glossy = next_random(random) < hit->gloss;
    const vfloat roughness = 2.0f * vrsqrt(splat(light->specular_power + 4));
    *direction =
        normalize3(vselect3(glossy, madd(hit->mirror, anywhere, roughness),
                            madd(anywhere, hit->normal, masked(hit->is_surface, splat(1)))));
    return vselect3(glossy, splat3(1), hit->albedo);
}

/* Takes the living paths to their next collision and on. Returns those that live still. The others
 * keep their results. */
MARCH_INLINE vmask bounce_path(const marcher *m, int bounce, vmask alive) {
    const march_light *light = &m->frame->light;
    const vuint seed = cache_get_bits(m->cache, CACHED_SEED);
    const uint32_t pass = (uint32_t)m->frame->film.pass;
    vuint random = hash32(hash32(seed + pass) + (uint32_t)bounce);
    /* The first flights of a pixel's passes are stratified, so its opacity converges sooner. */
    const vfloat xi =
        bounce == 0 ? to_unit_float(seed + pass * GOLDEN_RATIO_BITS) : next_random(&random);

    const ray r =
        cast_onward(m, cache_get3(m->cache, CACHED_POSITION),
                    transform(light->to_stride, cache_get3(m->cache, CACHED_DIRECTION)), alive);
    const accumulator flight = free_flight(m, &r, xi);
    const vmask collides =
        alive & (flight.transmittance == 0) & (splat((float)bounce) < (float)light->bounces);
    const vmask escapes = alive & (flight.transmittance > 0);
    vec3 throughput = cache_get3(m->cache, CACHED_THROUGHPUT);
    if (bounce == 0)
        cache_put(m->cache, CACHED_COVERAGE, masked(collides, splat(1)));
    else
        cache_put3(m->cache, CACHED_RADIANCE,
                   madd(cache_get3(m->cache, CACHED_RADIANCE), throughput,
                        masked(escapes, splat(light->sky))));
    if (!any_ray(collides))
        return collides;

    if (IS_PLACED(m->style)) {
        const vec3 emitted = mul3(throughput, to_linear(flight.emission));
        cache_put3(
            m->cache, CACHED_RADIANCE,
            madd(cache_get3(m->cache, CACHED_RADIANCE), emitted, masked(collides, splat(1))));
    }
    vec3 direction = cache_get3(m->cache, CACHED_DIRECTION);
    const collision hit = collide(m, &r, &flight, direction, &random);
    const vec3 to_key = normalize3(madd(transform(light->from_stride, vec3_from(light->key_stride)),
                                        random_direction(&random), splat(KEY_SPREAD)));
    const vec3 direct = mul3(throughput, evaluate_bsdf(light, &hit, to_key));
    throughput = mul3(throughput, sample_bsdf(light, &hit, &random, &direction));

    /* Russian roulette: a dim path mostly ends, and makes up for that when it does not. */
    const vfloat brightest = vmax(throughput.x, vmax(throughput.y, throughput.z));
    const vfloat survival = bounce == 0 ? splat(1) : vclamp(2.0f * brightest, 1e-3f, 1);
    const vmask lives = collides & (next_random(&random) < survival);
    cache_put3(m->cache, CACHED_POSITION, hit.at);
    cache_put3(m->cache, CACHED_DIRECTION, direction);
    cache_put3(m->cache, CACHED_THROUGHPUT,
               vselect3(lives, scale3(throughput, 1.0f / survival), splat3(0)));

    /* Next-event estimation. */
    const vmask wants_key = collides & (light->key * (direct.x + direct.y + direct.z) > 0);
    const ray shadow = cast_onward(m, hit.at, transform(light->to_stride, to_key), wants_key);
    const vmask sees_key =
        wants_key & (free_flight(m, &shadow, next_random(&random)).transmittance > 0);
    const vec3 radiance = cache_get3(m->cache, CACHED_RADIANCE);
    cache_put3(m->cache, CACHED_RADIANCE,
               vselect3(sees_key, madd(radiance, direct, splat(light->key)), radiance));
    return lives;
}

MARCH_INLINE rgba path_result(const marcher *m) {
    return rgba_of(cache_get3(m->cache, CACHED_RADIANCE), cache_get(m->cache, CACHED_COVERAGE));
}

MARCH_INLINE rgba trace_path(const marcher *m, pixel_group group) {
    vmask alive = begin_path(m, group);
    ROLLED
    for (int bounce = 0; any_ray(alive); bounce++)
        alive = bounce_path(m, bounce, alive);
    return path_result(m);
}
