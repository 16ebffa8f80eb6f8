/* Light from the camera, on both sides of the field's level surfaces. */
#pragma once

#include "lanes/lanes.h"

/* The difference of the filtered field at one voxel to either side, along each index axis. */
MARCH_INLINE vec3 gradient_at(const march_volume *volume, march_style style, vec3 at) {
    return vec3_of(fetch_voxel(volume, style, vec3_of(at.x + 1.0f, at.y, at.z)) -
                       fetch_voxel(volume, style, vec3_of(at.x - 1.0f, at.y, at.z)),
                   fetch_voxel(volume, style, vec3_of(at.x, at.y + 1.0f, at.z)) -
                       fetch_voxel(volume, style, vec3_of(at.x, at.y - 1.0f, at.z)),
                   fetch_voxel(volume, style, vec3_of(at.x, at.y, at.z + 1.0f)) -
                       fetch_voxel(volume, style, vec3_of(at.x, at.y, at.z - 1.0f)));
}

/* The cosine between a gradient and a ray; 0 where the field is flat or NaN. */
MARCH_INLINE real facing(const march_light *light, vec3 g, vec3 stride) {
    const float *m = light->metric;
    const real length_squared = g.x * (m[0] * g.x + m[3] * g.y) + g.y * (m[1] * g.y + m[4] * g.z) +
                                g.z * (m[2] * g.z + m[5] * g.x);
    const real along_ray = magnitude(g.x * stride.x + g.y * stride.y + g.z * stride.z);
    return choose(length_squared > light->flat, saturated(along_ray * inverse_root(length_squared)),
                  spread(0));
}

MARCH_INLINE rgba shade_phong(const march_light *light, rgba color, real cosine) {
    const real lit = light->ambient + light->diffuse * cosine;
    const real mirrored = greater(2.0f * cosine * cosine - 1.0f, spread(1e-30f));
    const real highlight = light->specular * power(mirrored, spread(light->specular_power));
    color.red = color.red * lit + highlight;
    color.green = color.green * lit + highlight;
    color.blue = color.blue * lit + highlight;
    return color;
}
