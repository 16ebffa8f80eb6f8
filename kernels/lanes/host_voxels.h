/* What a texture unit does, in software: fetch and filter, clamped to the edge.
 * Integers come back as they are, not normalised. Loads may run three bytes past the last voxel. */
#pragma once

/* A voxel's index. In a huge volume, `slice` is kept apart so that both fit in 32 bits. */
typedef struct {
    whole index, slice;
} voxel_address;

MARCH_INLINE voxel_address address_of(const march_volume *volume, march_style style, whole x,
                                      whole y, whole z) {
    const whole in_slice = x + y * (int32_t)volume->pitch[1];
    const voxel_address address = {style.huge ? in_slice : in_slice + z * (int32_t)volume->pitch[2],
                                   z};
    return address;
}

/* The four bytes at the voxel that lies `offset` voxels after each address. */
MARCH_INLINE whole load_voxels(const march_volume *volume, march_style style, voxel_address address,
                               int64_t offset) {
    const int size = style.type == VOXELS_UINT8 ? 1 : style.type == VOXELS_UINT16 ? 2 : 4;
    const char *base = (const char *)volume->voxels + offset * size;
    if (!style.huge)
        return load_word(base, address.index, size);
    int32_t indices[LANES], slices[LANES], words[LANES];
    memcpy(indices, &address.index, sizeof indices);
    memcpy(slices, &address.slice, sizeof slices);
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&words[lane], base + (slices[lane] * volume->pitch[2] + indices[lane]) * size, 4);
    whole result;
    memcpy(&result, words, sizeof result);
    return result;
}

MARCH_INLINE real first_voxel_of(march_style style, whole word) {
    if (style.type != VOXELS_FLOAT)
        return to_real(word & (style.type == VOXELS_UINT8 ? 0xff : 0xffff));
    real value;
    memcpy(&value, &word, sizeof value);
    return value;
}

/* Between a voxel and the next along x. For integers, one load holds both. */
MARCH_INLINE real blend_along_x(const march_volume *volume, march_style style,
                                voxel_address address, int64_t offset, real fraction) {
    const whole word = load_voxels(volume, style, address, offset);
    const whole next = style.type == VOXELS_FLOAT
                           ? load_voxels(volume, style, address, offset + volume->pitch[0])
                           : word >> (style.type == VOXELS_UINT8 ? 8 : 16);
    return blend(first_voxel_of(style, word), first_voxel_of(style, next), fraction);
}

MARCH_INLINE real fetch_voxel(const march_volume *volume, march_style style, vec3 at) {
    if (style.nearest) {
        const voxel_address address =
            address_of(volume, style, to_whole(clamped(at.x, 0, volume->size[0] - 1)),
                       to_whole(clamped(at.y, 0, volume->size[1] - 1)),
                       to_whole(clamped(at.z, 0, volume->size[2] - 1)));
        return first_voxel_of(style, load_voxels(volume, style, address, 0));
    }
    vec3 fraction;
    const voxel_address address =
        address_of(volume, style, split(clamped(at.x - 0.5f, 0, volume->last[0]), &fraction.x),
                   split(clamped(at.y - 0.5f, 0, volume->last[1]), &fraction.y),
                   split(clamped(at.z - 0.5f, 0, volume->last[2]), &fraction.z));
    const int64_t row = volume->pitch[1], slice = volume->pitch[2];
    const real front = blend(blend_along_x(volume, style, address, 0, fraction.x),
                             blend_along_x(volume, style, address, row, fraction.x), fraction.y);
    const real back =
        blend(blend_along_x(volume, style, address, slice, fraction.x),
              blend_along_x(volume, style, address, slice + row, fraction.x), fraction.y);
    return blend(front, back, fraction.z);
}
