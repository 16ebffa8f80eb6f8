/* The texture unit fetches and filters. Integers come back as shares of their highest value. */
#pragma once

MARCH_INLINE real fetch_voxel(const march_volume *volume, march_style, vec3 at) {
    return tex3D<float>(volume->texture, at.x, at.y, at.z);
}

MARCH_INLINE vec3 fetch_gradient(const march_volume *volume, march_style, vec3 at, mask) {
    const cudaTextureObject_t voxels = volume->texture;
    return vec3_of(
        tex3D<float>(voxels, at.x + 1, at.y, at.z) - tex3D<float>(voxels, at.x - 1, at.y, at.z),
        tex3D<float>(voxels, at.x, at.y + 1, at.z) - tex3D<float>(voxels, at.x, at.y - 1, at.z),
        tex3D<float>(voxels, at.x, at.y, at.z + 1) - tex3D<float>(voxels, at.x, at.y, at.z - 1));
}
