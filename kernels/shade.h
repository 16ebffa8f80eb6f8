/* Light on the field's level surfaces. */
#pragma once

#include "field.h"
#include "ray_sum.h"

MARCH_INLINE real highlight_of(const march_light *light, real mirror_cosine) {
    return light->specular * power(lesser(mirror_cosine, spread(1)), spread(light->specular_power));
}

/* A light at the camera. */
MARCH_INLINE vec3 phong(const march_light *light, vec3 color, vec3 normal, vec3 stride) {
    const real cosine = magnitude(dot(normal, stride));
    const real highlight = highlight_of(light, 2.0f * cosine * cosine - 1.0f);
    return along(vec3_of(highlight, highlight, highlight), color,
                 light->ambient + light->diffuse * cosine);
}

/* The key light, were there no shadow. Where there is no surface, it lights the medium evenly. */
MARCH_INLINE vec3 key_lit(const march_light *light, vec3 color, vec3 normal, vec3 stride) {
    const real to_eye = -dot(normal, stride), to_key = dot(normal, vec3_from(light->key_stride));
    const real facing = choose(dot(normal, normal) > 0, saturated(to_key), spread(0.5f));
    const real highlight =
        only(to_key > 0, highlight_of(light, 2.0f * to_key * to_eye - light->key_cosine));
    return along(vec3_of(highlight, highlight, highlight), color, light->diffuse * facing);
}

/* Adds a colour of opacity `alpha` behind what the ray has gathered, `steps_in` along it. */
MARCH_INLINE void add_lit(const marcher *m, vec3 stride, real steps_in, vec3 color, real alpha,
                          vec3 normal, ray_sum *sum) {
    const march_light *light = &m->frame->light;
    const real weight = sum->transmittance * alpha;
    if (m->style.lighting == LIGHT_PHONG)
        color = phong(light, color, normal, stride);
    if (m->style.lighting == LIGHT_SOFT) {
        normal = turned_against(normal, stride);
        sum->key_color = along(sum->key_color, key_lit(light, color, normal, stride), weight);
        const real focus = weight * alpha; /* so a surface outweighs the haze in front of it */
        sum->normal = along(sum->normal, normal, focus);
        sum->depth += steps_in * focus;
        sum->focus += focus;
    }
    sum->color = along(sum->color, color, weight);
    sum->transmittance -= weight;
}
