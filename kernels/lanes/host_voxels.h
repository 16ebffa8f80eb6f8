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
    const voxel_address address = address_of(
        volume, style, split(clamped(at.x - volume->first[0], 0, volume->last[0]), &fraction.x),
        split(clamped(at.y - volume->first[1], 0, volume->last[1]), &fraction.y),
        split(clamped(at.z - volume->first[2], 0, volume->last[2]), &fraction.z));
    const int64_t row = volume->pitch[1], slice = volume->pitch[2];
    const real front = blend(blend_along_x(volume, style, address, 0, fraction.x),
                             blend_along_x(volume, style, address, row, fraction.x), fraction.y);
    const real back =
        blend(blend_along_x(volume, style, address, slice, fraction.x),
              blend_along_x(volume, style, address, slice + row, fraction.x), fraction.y);
    return blend(front, back, fraction.z);
}

MARCH_INLINE march_style style_of_voxels(voxel_type type, bool huge) {
    march_style style;
    memset(&style, 0, sizeof style);
    style.type = type;
    style.huge = huge;
    return style;
}

MARCH_BULKY real fetch_any_voxel(const march_volume *volume, march_style style, vec3 at) {
    if (style.filter == FILTER_NEAREST) {
        at = from_origin(volume, style, at);
        const voxel_address address =
            address_of(volume, style, to_whole(clamped(at.x, 0, volume->size[0] - 1)),
                       to_whole(clamped(at.y, 0, volume->size[1] - 1)),
                       to_whole(clamped(at.z, 0, volume->size[2] - 1)));
        return first_voxel_of(style, load_voxels(volume, style, address, 0));
    }
    if (style.type == VOXELS_UINT8 && !style.huge)
        return fetch_linear(volume, style_of_voxels(VOXELS_UINT8, false), at);
    if (style.type == VOXELS_UINT16 && !style.huge)
        return fetch_linear(volume, style_of_voxels(VOXELS_UINT16, false), at);
    return fetch_linear(volume, style, at);
}

MARCH_INLINE real fetch_voxel(const march_volume *volume, march_style style, vec3 at) {
    return style.is_general ? fetch_any_voxel(volume, style, at) : fetch_linear(volume, style, at);
}

MARCH_BULKY vec3 fetch_nearest_gradient(const march_volume *volume, march_style style, vec3 at) {
    return vec3_of(fetch_any_voxel(volume, style, vec3_of(at.x + 1.0f, at.y, at.z)) -
                       fetch_any_voxel(volume, style, vec3_of(at.x - 1.0f, at.y, at.z)),
                   fetch_any_voxel(volume, style, vec3_of(at.x, at.y + 1.0f, at.z)) -
                       fetch_any_voxel(volume, style, vec3_of(at.x, at.y - 1.0f, at.z)),
                   fetch_any_voxel(volume, style, vec3_of(at.x, at.y, at.z + 1.0f)) -
                       fetch_any_voxel(volume, style, vec3_of(at.x, at.y, at.z - 1.0f)));
}

/* The four voxels along each axis that a gradient reads, numbered from 0. */
typedef struct {
    bool clamps;           /* some lie past a face */
    voxel_address address; /* of voxel (1, 1, 1), unless it clamps */
    whole x[4], y[4], z[4];
} stencil;

/* Returns the fraction of the way from voxel 1 to voxel 2. */
MARCH_INLINE real place_stencil(real index, float size, whole voxels[4]) {
    const real within = clamped(index, -1, size);
    const real before = to_real(to_whole(within)) - only(within < 0, spread(1));
    for (int i = 0; i < 4; i++)
        voxels[i] = to_whole(clamped(before + (float)(i - 1), 0, size - 1));
    return within - before;
}

/* Fills `row` from `first` to `last`. */
MARCH_INLINE void load_row(const march_volume *volume, march_style style, const stencil *around,
                           int y, int z, int first, int last, real row[4]) {
    const int64_t offset = (z - 1) * volume->pitch[2] + (y - 1) * volume->pitch[1] + first - 1;
    whole word = {0};
    if (!around->clamps)
        word = load_voxels(volume, style, around->address, offset);
    UNROLLED
    for (int x = first; x <= last; x++) {
        if (around->clamps) {
            const voxel_address address =
                address_of(volume, style, around->x[x], around->y[y], around->z[z]);
            row[x] = first_voxel_of(style, load_voxels(volume, style, address, 0));
        } else {
            row[x] = voxel_in_row(volume, style, word, around->address, offset, x - first);
        }
    }
}

MARCH_INLINE real blend_square(real corners[2][2], real across, real down) {
    return blend(blend(corners[0][0], corners[0][1], across),
                 blend(corners[1][0], corners[1][1], across), down);
}

/* The filtered differences of the voxels, which equal the differences of the filtered field. In
 * this order the six fetches share their weights and most of their voxels, and rounding can make no
 * gradient where there is none. */
MARCH_INLINE vec3 filter_differences(const march_volume *volume, march_style style,
                                     const stencil *around, vec3 f) {
    real inner[2][2][4], dx[2][2], dy[2][2], dz[2][2]; /* by z, then y */
    UNROLLED
    for (int i = 0; i < 4; i++) {
        real *row = inner[i / 2][i % 2];
        load_row(volume, style, around, 1 + i % 2, 1 + i / 2, 0, 3, row);
        dx[i / 2][i % 2] = blend(row[2] - row[0], row[3] - row[1], f.x);
    }
    UNROLLED
    for (int i = 0; i < 4; i++) {
        const int y = i % 2, z = i / 2;
        real outer[4];
        load_row(volume, style, around, 3 * y, 1 + z, 1, 2, outer);
        const real *high = y ? outer : inner[z][1], *low = y ? inner[z][0] : outer;
        dy[z][y] = blend(high[1] - low[1], high[2] - low[2], f.x);
        load_row(volume, style, around, 1 + y, 3 * z, 1, 2, outer);
        high = z ? outer : inner[1][y], low = z ? inner[0][y] : outer;
        dz[z][y] = blend(high[1] - low[1], high[2] - low[2], f.x);
    }
    return vec3_of(blend_square(dx, f.y, f.z), blend_square(dy, f.y, f.z),
                   blend_square(dz, f.y, f.z));
}

MARCH_INLINE vec3 fetch_linear_gradient(const march_volume *volume, march_style style, vec3 index,
                                        bool clamps) {
    stencil around;
    vec3 f;
    around.clamps = clamps;
    if (clamps)
        f = vec3_of(place_stencil(index.x, volume->size[0], around.x),
                    place_stencil(index.y, volume->size[1], around.y),
                    place_stencil(index.z, volume->size[2], around.z));
    else
        around.address = address_of(volume, style, split(index.x, &f.x), split(index.y, &f.y),
                                    split(index.z, &f.z));
    return filter_differences(volume, style, &around, f);
}

/* Functions, so that each is compiled once however many kernels use it. */
#define DEFINE_GRADIENT(name, type, huge)                                                          \
    MARCH_BULKY vec3 name(const march_volume *volume, voxel_type any_type, bool clamps, real x,    \
                          real y, real z) {                                                        \
        (void)any_type;                                                                            \
        const march_style style = style_of_voxels(type, huge);                                     \
        return clamps ? fetch_linear_gradient(volume, style, vec3_of(x, y, z), true)               \
                      : fetch_linear_gradient(volume, style, vec3_of(x, y, z), false);             \
    }

DEFINE_GRADIENT(uint8_gradient, VOXELS_UINT8, false)
DEFINE_GRADIENT(uint16_gradient, VOXELS_UINT16, false)
DEFINE_GRADIENT(float_gradient, VOXELS_FLOAT, false)
DEFINE_GRADIENT(huge_gradient, any_type, true)

MARCH_INLINE vec3 fetch_gradient(const march_volume *volume, march_style style, vec3 at,
                                 mask wanted) {
    if (style.filter == FILTER_NEAREST)
        return fetch_nearest_gradient(volume, style, at);
    const vec3 index = along(at, vec3_from(volume->first), spread(-1));
    const mask inner = (index.x >= 1.0f) & (index.x < volume->size[0] - 2) & (index.y >= 1.0f) &
                       (index.y < volume->size[1] - 2) & (index.z >= 1.0f) &
                       (index.z < volume->size[2] - 2);
    const bool clamps = !any_lane(inner) || any_lane(wanted & is_not(inner));
    const vec3 safe = clamps ? index : choose3(inner, index, vec3_all(1));
    return (style.huge                   ? huge_gradient
            : style.type == VOXELS_UINT8 ? uint8_gradient
            : style.type == VOXELS_UINT16
                ? uint16_gradient
                : float_gradient)(volume, style.type, clamps, safe.x, safe.y, safe.z);
}
