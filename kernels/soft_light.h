/* Soft light: one shadow ray and one probe of the surroundings for each pixel. */
#pragma once

#include "march.h"

/* For rays that only measure what is in the way, which need no normals and no fine filter. */
MARCH_INLINE marcher blind(const marcher *m) {
    marcher copy = *m;
    copy.style.lighting = LIGHT_NONE;
    if (copy.style.filter == FILTER_CUBIC)
        copy.style.filter = FILTER_LINEAR;
    return copy;
}

/* How much a point hides what is behind it, from 0 to 1. */
MARCH_INLINE real solidity_at(const marcher *m, vec3 at, real path_steps) {
    const march_bounds *bounds = &m->frame->bounds;
    mask inside = (at.x > bounds->low[0]) & (at.x < bounds->high[0]) & (at.y > bounds->low[1]) &
                  (at.y < bounds->high[1]) & (at.z > bounds->low[2]) & (at.z < bounds->high[2]);
    ROLLED
    for (int i = 0; i < bounds->plane_count; i++)
        inside = inside & (dot(vec3_from(bounds->planes[i]), at) <= bounds->planes[i][3]);
    const real place = place_of(m, value_at(m, at));
    if (m->style.mode == MARCH_ISO)
        return only(inside, saturated((place - m->frame->table.iso) * 16.0f + 0.5f));
    const real alpha = look_up(m, place).alpha;
    const real extinction = m->style.by_ends ? alpha : extinction_of_alpha(alpha);
    return only(inside & (place > -INFINITY), alpha_of_extinction(extinction * path_steps));
}

/* The share of the sky that a point sees. Every pixel probes the same offsets, so there is no
 * noise; each is taken on the side that the normal faces. */
MARCH_INLINE real openness(const marcher *m, vec3 at, vec3 normal) {
    const march_light *light = &m->frame->light;
    real hidden = spread(0), total = spread(0);
    ROLLED
    for (int i = 0; i < OCCLUSION_TAPS; i++) {
        const vec3 stride = vec3_from(light->taps[i]);
        const real cosine = dot(normal, stride), steps = spread(light->taps[i][3]);
        const real weight = magnitude(cosine) + 1e-3f;
        hidden += weight * solidity_at(m, along(at, stride, choose(cosine < 0, -steps, steps)),
                                       0.3f * steps);
        total += weight;
    }
    const real open = 1.0f - hidden / total;
    return open * open; /* a point that is hidden at one distance is hidden at all beyond it */
}

/* Both lights together can pass white, so the brightest fifth is eased toward it. */
MARCH_INLINE real below_white(real light, real white) {
    const real knee = 0.8f * white, room = greater(white - knee, spread(1e-12f));
    return lesser(light, knee) +
           room * alpha_of_extinction(1.4427f * greater(light - knee, spread(0)) / room);
}

MARCH_INLINE void apply_soft_light(const marcher *seeing, const ray *cast, ray_sum *sum) {
    const mask shows = sum->focus > 0;
    if (!any_ray(shows))
        return;
    const marcher m = blind(seeing);
    const march_light *light = &m.frame->light;
    const real per_focus = 1.0f / greater(sum->focus, spread(1e-30f));
    const vec3 normal = scaled(sum->normal, per_focus);
    const vec3 outward =
        transformed(light->to_stride, transformed_by_transpose(light->to_stride, normal));
    const vec3 at = along(point_at(cast, sum->depth * per_focus), outward, spread(light->lift));

    const ray to_key = cast_onward(&m, at, vec3_from(light->key_stride), shows);
    ray_sum shadow = empty_sum();
    march(&m, &to_key, all_steps(), &shadow);
    /* Light that scatters on its way still arrives in part, so thin matter shades less. */
    const real unshadowed = saturated(shadow.transmittance * (2.0f - shadow.transmittance));

    /* The sky is a little brighter behind the camera, which keeps shape visible in a shadow. */
    const real sky = light->sky * (0.65f + 0.55f * magnitude(dot(normal, cast->stride)));
    const real open = any_lane(shows) ? openness(&m, at, normal) : spread(1);
    const vec3 lit = along(scaled(sum->color, sky * open), sum->key_color,
                           light->key * unshadowed * (0.5f + 0.5f * open));
    const real white = 1.0f - sum->transmittance;
    sum->color =
        vec3_of(below_white(lit.x, white), below_white(lit.y, white), below_white(lit.z, white));
}
