/* The texture unit fetches and filters. Integers come back as shares of their highest value. */
#pragma once

MARCH_INLINE real fetch_voxel(const march_volume *volume, march_style style, vec3 at) {
    const vec3 texel = from_origin(volume, style, at);
    return tex3D<float>(volume->texture, texel.x, texel.y, texel.z);
}

MARCH_INLINE vec3 fetch_gradient(const march_volume *volume, march_style style, vec3 at, mask) {
    return vec3_of(fetch_voxel(volume, style, vec3_of(at.x + 1, at.y, at.z)) -
                       fetch_voxel(volume, style, vec3_of(at.x - 1, at.y, at.z)),
                   fetch_voxel(volume, style, vec3_of(at.x, at.y + 1, at.z)) -
                       fetch_voxel(volume, style, vec3_of(at.x, at.y - 1, at.z)),
                   fetch_voxel(volume, style, vec3_of(at.x, at.y, at.z + 1)) -
                       fetch_voxel(volume, style, vec3_of(at.x, at.y, at.z - 1)));
}
