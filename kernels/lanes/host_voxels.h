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

/* The voxel `x` further along the row than `offset`. Neighbours in a word share its load. */
MARCH_INLINE real voxel_in_row(const march_volume *volume, march_style style, whole word,
                               voxel_address address, int64_t offset, int x) {
    if (style.type == VOXELS_UINT8)
        return first_voxel_of(style, word >> 8 * x);
    if (x >= (style.type == VOXELS_UINT16 ? 2 : 1))
        word = load_voxels(volume, style, address,
                           offset + (style.type == VOXELS_UINT16 ? 2 : x * volume->pitch[0]));
    return first_voxel_of(style, style.type == VOXELS_UINT16 ? word >> 16 * (x % 2) : word);
}

MARCH_INLINE real blend_along_x(const march_volume *volume, march_style style,
                                voxel_address address, int64_t offset, real fraction) {
    const whole word = load_voxels(volume, style, address, offset);
    return blend(first_voxel_of(style, word), voxel_in_row(volume, style, word, address, offset, 1),
                 fraction);
}

MARCH_INLINE real fetch_linear(const march_volume *volume, march_style style, vec3 at) {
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

MARCH_INLINE march_style style_of_type(voxel_type type) {
    march_style style;
    memset(&style, 0, sizeof style);
    style.type = type;
    return style;
}

MARCH_BULKY real fetch_any_voxel(const march_volume *volume, march_style style, vec3 at) {
    if (style.filter == FILTER_NEAREST) {
        const voxel_address address =
            address_of(volume, style, to_whole(clamped(at.x, 0, volume->size[0] - 1)),
                       to_whole(clamped(at.y, 0, volume->size[1] - 1)),
                       to_whole(clamped(at.z, 0, volume->size[2] - 1)));
        return first_voxel_of(style, load_voxels(volume, style, address, 0));
    }
    if (style.type == VOXELS_UINT8 && !style.huge)
        return fetch_linear(volume, style_of_type(VOXELS_UINT8), at);
    if (style.type == VOXELS_UINT16 && !style.huge)
        return fetch_linear(volume, style_of_type(VOXELS_UINT16), at);
    return fetch_linear(volume, style, at);
}

MARCH_INLINE real fetch_voxel(const march_volume *volume, march_style style, vec3 at) {
    return style.is_general ? fetch_any_voxel(volume, style, at) : fetch_linear(volume, style, at);
}

MARCH_BULKY vec3 fetch_any_gradient(const march_volume *volume, march_style style, vec3 at) {
    return vec3_of(fetch_any_voxel(volume, style, vec3_of(at.x + 1.0f, at.y, at.z)) -
                       fetch_any_voxel(volume, style, vec3_of(at.x - 1.0f, at.y, at.z)),
                   fetch_any_voxel(volume, style, vec3_of(at.x, at.y + 1.0f, at.z)) -
                       fetch_any_voxel(volume, style, vec3_of(at.x, at.y - 1.0f, at.z)),
                   fetch_any_voxel(volume, style, vec3_of(at.x, at.y, at.z + 1.0f)) -
                       fetch_any_voxel(volume, style, vec3_of(at.x, at.y, at.z - 1.0f)));
}

/* Away from the faces, the six fetches share their weights and most of their 48 voxels. */
MARCH_INLINE vec3 fetch_inner_gradient(const march_volume *volume, march_style style, vec3 within) {
    vec3 f;
    const voxel_address address = address_of(volume, style, split(within.x, &f.x),
                                             split(within.y, &f.y), split(within.z, &f.z));
    const int64_t row = volume->pitch[1], slice = volume->pitch[2];
    real middle[2][2], along_x[2][2]; /* by z, then y */
    for (int z = 0; z < 2; z++) {
        for (int y = 0; y < 2; y++) {
            const int64_t offset = z * slice + y * row - 1;
            const whole word = load_voxels(volume, style, address, offset);
            real v[4];
            for (int x = 0; x < 4; x++)
                v[x] = voxel_in_row(volume, style, word, address, offset, x);
            middle[z][y] = blend(v[1], v[2], f.x);
            along_x[z][y] = blend(v[2] - v[0], v[3] - v[1], f.x);
        }
    }
    real along_y[2], along_z[2];
    for (int i = 0; i < 2; i++) {
        along_y[i] = blend(
            middle[i][1] - blend_along_x(volume, style, address, i * slice - row, f.x),
            blend_along_x(volume, style, address, i * slice + 2 * row, f.x) - middle[i][0], f.y);
        along_z[i] = blend(
            middle[1][i] - blend_along_x(volume, style, address, i * row - slice, f.x),
            blend_along_x(volume, style, address, i * row + 2 * slice, f.x) - middle[0][i], f.z);
    }
    return vec3_of(blend(blend(along_x[0][0], along_x[0][1], f.y),
                         blend(along_x[1][0], along_x[1][1], f.y), f.z),
                   blend(along_y[0], along_y[1], f.z), blend(along_z[0], along_z[1], f.y));
}

/* One for each type, so that each is compiled once however many kernels use it. */
#define DEFINE_INNER_GRADIENT(name, type)                                                          \
    MARCH_BULKY vec3 name(const march_volume *volume, real x, real y, real z) {                    \
        return fetch_inner_gradient(volume, style_of_type(type), vec3_of(x, y, z));                \
    }

DEFINE_INNER_GRADIENT(uint8_gradient, VOXELS_UINT8)
DEFINE_INNER_GRADIENT(uint16_gradient, VOXELS_UINT16)
DEFINE_INNER_GRADIENT(float_gradient, VOXELS_FLOAT)

MARCH_INLINE vec3 fetch_gradient(const march_volume *volume, march_style style, vec3 at,
                                 mask wanted) {
    const vec3 index = vec3_of(at.x - 0.5f, at.y - 0.5f, at.z - 0.5f);
    const mask inner = (index.x >= 1.0f) & (index.x < volume->size[0] - 2) & (index.y >= 1.0f) &
                       (index.y < volume->size[1] - 2) & (index.z >= 1.0f) &
                       (index.z < volume->size[2] - 2);
    if (style.filter == FILTER_NEAREST || style.huge || !any_lane(inner) ||
        any_lane(wanted & is_not(inner)))
        return fetch_any_gradient(volume, style, at);
    const vec3 within = choose3(inner, index, vec3_all(1));
    return (style.type == VOXELS_UINT8    ? uint8_gradient
            : style.type == VOXELS_UINT16 ? uint16_gradient
                                          : float_gradient)(volume, within.x, within.y, within.z);
}
