/* How light scatters at a collision. Directions are in the world. */
#pragma once

#include "lights.h"

/* What a path meets. Unless it is a surface, it scatters isotropically. */
typedef struct {
    vec3 at, albedo, emission;
    vmask is_surface;
    vec3 normal;
    vfloat roughness, gloss; /* for a physical path */
} collision;

/* The two rays that leave a collision. */
typedef struct {
    vec3 to_light, direct;  /* what the first adds if nothing stops it, over march_light.key */
    vec3 direction, weight; /* the path's next, and the factor on its throughput */
    vfloat density;         /* of that direction, for a physical path */
} scattering;

MARCH_INLINE vec3 mirrored(vec3 direction, vec3 normal) {
    return madd(direction, normal, -2.0f * dot(direction, normal));
}

/* ---- Classic: matte under a thin Phong gloss, lit by a small key light and an even sky --------
 */

MARCH_INLINE scattering scatter_classically(const march_light *light, const collision *hit,
                                            vec3 direction, sampler *random) {
    const float key_spread = 0.08f; /* its radius, in radians */
    const vec3 mirror = mirrored(direction, hit->normal);
    const vfloat gloss =
        masked(hit->is_surface, splat(light->specular < 6 ? 0.15f * light->specular : 0.9f));
    scattering out;
    out.to_light = normalize3(madd(transform(light->from_stride, vec3_from(light->key_stride)),
                                   random_direction(random), splat(key_spread)));
    const vfloat facing =
        vselect(hit->is_surface, vsaturate(dot(hit->normal, out.to_light)), splat(0.25f));
    const vfloat shine = gloss * facing * (0.5f * light->specular_power + 1.0f) *
                         vpow(vsaturate(dot(mirror, out.to_light)), splat(light->specular_power));
    out.direct = madd(vec3_of(shine, shine, shine), hit->albedo, (1.0f - gloss) * facing);

    const vec3 anywhere = random_direction(random);
    const vmask glossy = next_random(random) < gloss;
    const vfloat roughness = 2.0f * vrsqrt(splat(light->specular_power + 4));
    out.direction =
        normalize3(vselect3(glossy, madd(mirror, anywhere, roughness),
                            madd(anywhere, hit->normal, masked(hit->is_surface, splat(1)))));
    out.weight = vselect3(glossy, splat3(1), hit->albedo);
    out.density = splat(0);
    return out;
}

/* ---- Physical: matte under a coat of GGX microfacets -------------------------------------------
 *
 *     BSDF cos = (1 - F) albedo cos / pi + F p,
 *
 * where F is Schlick's reflectance toward the eye, and p is the density of reflections in the
 * visible facets. Both parts integrate to 1, so white matter loses no light. See Dupuy and Benyoub,
 * "Sampling visible GGX normals with spherical caps", Computer Graphics Forum 42(8), 2023. */

typedef struct {
    vec3 to_eye, matte;
    vfloat cosine, alpha; /* of the eye, and GGX's width */
    vfloat reflectance, coat_share;
} coated_surface;

MARCH_INLINE coated_surface coat_of(const collision *hit, vec3 direction) {
    coated_surface coat;
    coat.to_eye = scale3(direction, splat(-1));
    coat.cosine = vclamp(dot(hit->normal, coat.to_eye), 1e-3f, 1);
    coat.alpha = vmax(hit->roughness * hit->roughness, splat(4e-3f));
    const vfloat head_on = 0.16f * hit->gloss * hit->gloss, slant = 1.0f - coat.cosine;
    const vfloat edge_on = vmax(vsaturate(50.0f * head_on) * (1.0f - hit->roughness), head_on);
    coat.reflectance =
        masked(hit->is_surface, lerp(head_on, edge_on, slant * slant * slant * slant * slant));
    coat.matte = scale3(hit->albedo, 1.0f - coat.reflectance);
    coat.coat_share = coat.reflectance / (coat.reflectance + luminance_of(coat.matte) + 1e-9f);
    return coat;
}

/* The BSDF times the cosine; as alpha, the density with which a path takes that direction. */
MARCH_INLINE rgba evaluate_coat(const collision *hit, const coated_surface *coat, vec3 out) {
    const vfloat squared = coat->alpha * coat->alpha, eye = coat->cosine;
    const vfloat facet =
        vmin(dot(hit->normal, normalize3(madd(coat->to_eye, out, splat(1)))), splat(1));
    const vfloat spread = (1.0f - facet * facet) + facet * facet * squared;
    const vfloat shine =
        masked(facet > 0, squared / (2 * PI * spread * spread *
                                     (eye + root_of(squared + (1.0f - squared) * eye * eye))));
    const vfloat matte =
        vselect(hit->is_surface, vsaturate(dot(hit->normal, out)), splat(0.25f)) * (1 / PI);
    const vfloat white = coat->reflectance * shine;
    return rgba_of(madd(vec3_of(white, white, white), coat->matte, matte),
                   lerp(matte, shine, coat->coat_share));
}

/* `vector`, with its part across the normal scaled by `factor`. */
MARCH_INLINE vec3 squeezed(vec3 vector, vec3 normal, vfloat factor) {
    return normalize3(madd(scale3(vector, factor), normal, dot(vector, normal) * (1.0f - factor)));
}

MARCH_INLINE vec3 sample_coat(const collision *hit, const coated_surface *coat, sampler *random) {
    const random_pair pair = next_pair(random);
    const vmask shines = next_random(random) < coat->coat_share;
    /* Both lobes add a vector to a point of a cap about the normal. */
    const vec3 normal =
        vselect3(hit->is_surface, hit->normal, vec3_of(splat(0), splat(0), splat(1)));
    const vec3 pull = vselect3(shines, squeezed(coat->to_eye, normal, coat->alpha), normal);
    const vec3 on_cap = turned_onto(normal, direction_in_cap(pair, 1.0f + dot(pull, normal)));
    const vec3 pulled = madd(on_cap, pull, masked(hit->is_surface, splat(1)));
    const vec3 facet = squeezed(pulled, normal, vselect(shines, coat->alpha, splat(1)));
    return vselect3(shines, mirrored(scale3(coat->to_eye, splat(-1)), facet), facet);
}

/* What a light of this radiance and density adds from a direction in which it was aimed at. */
MARCH_INLINE vec3 direct_light(const collision *hit, const coated_surface *coat, vec3 direction,
                               vec3 radiance, vfloat density) {
    const rgba lit = evaluate_coat(hit, coat, direction);
    return scale3(mul3(rgb_of(lit), radiance), weight_over_density(density, lit.alpha));
}

/* One shadow ray serves two candidates. It takes each by the root of its brightness, as the dim one
 * is all that shows where the other is hidden. */
MARCH_INLINE void keep_one_light(scattering *out, vec3 to_other, vec3 other, sampler *random) {
    const vfloat own = root_of(luminance_of(out->direct)), its = root_of(luminance_of(other));
    const vmask stays = next_random(random) * (own + its) < own;
    out->to_light = vselect3(stays, out->to_light, to_other);
    out->direct =
        scale3(vselect3(stays, out->direct, other), (own + its) / vselect(stays, own, its));
}

MARCH_BULKY scattering scatter_physically(const march_studio *studio, const collision *hit,
                                          vec3 direction, sampler *random) {
    const coated_surface coat = coat_of(hit, direction);
    const random_pair pair = next_pair(random);
    scattering out;
    out.to_light = aim_at_key(studio, pair);
    out.direct = direct_light(hit, &coat, out.to_light, vec3_from(studio->key_radiance),
                              splat(key_density(studio)));
    rgba sky;
    const vec3 to_sky = aim_at_sky(studio, pair, &sky);
    keep_one_light(&out, to_sky, direct_light(hit, &coat, to_sky, rgb_of(sky), sky.alpha), random);

    out.direction = sample_coat(hit, &coat, random);
    const rgba onward = evaluate_coat(hit, &coat, out.direction);
    out.density = onward.alpha;
    out.weight = scale3(rgb_of(onward), 1.0f / vmax(onward.alpha, splat(1e-12f)));
    return out;
}

/* What a path brings back that leaves in a direction which it took with this density. */
MARCH_BULKY vec3 light_on_escape(const march_studio *studio, vec3 direction, vfloat density) {
    const rgba sky = sky_toward(studio, direction);
    const vfloat of_key = masked(meets_key(studio, direction),
                                 weight_over_density(density, splat(key_density(studio))));
    return scale3(madd(scale3(rgb_of(sky), weight_over_density(density, sky.alpha)),
                       vec3_from(studio->key_radiance), of_key),
                  density);
}

/* The ground shows only where it is in shadow. This aims one ray from it at any of its light, with
 * as alpha the opacity that it has if that ray is stopped. */
MARCH_BULKY rgba aim_from_ground(const march_studio *studio, sampler *random) {
    const vec3 up = vec3_from(studio->up), none = splat3(0);
    const collision matte = {none, splat3(1), none, splat(0) == 0, up, splat(1), splat(0)};
    scattering out = scatter_physically(studio, &matte, scale3(up, splat(-1)), random);
    keep_one_light(&out, out.direction, light_on_escape(studio, out.direction, out.density),
                   random);
    return rgba_of(out.to_light, studio->ground_gain * luminance_of(out.direct));
}
