/* Lanes of 4, 8 or 16 rays, as GCC and Clang vectors. See single.h for what each function means. */
#pragma once

#if LANES > 4
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
typedef vint vmask;

typedef struct {
    vfloat red, green, blue, alpha;
} rgba;

MARCH_INLINE vfloat splat(float value) {
    return value - (vfloat){0};
}

#if LANES == 16

/* ---- AVX-512 --------------------------------------------------------------------------------- */

MARCH_INLINE bool any_lane(vmask condition) {
    return _mm512_movepi32_mask((__m512i)condition) != 0;
}

MARCH_INLINE vfloat vselect(vmask condition, vfloat if_so, vfloat if_not) {
    return (vfloat)((condition & (vint)if_so) | (~condition & (vint)if_not));
}

MARCH_INLINE vfloat vmin(vfloat a, vfloat b) {
    return _mm512_min_ps(a, b);
}

MARCH_INLINE vfloat vmax(vfloat a, vfloat b) {
    return _mm512_max_ps(a, b);
}

MARCH_INLINE vfloat vsqrt(vfloat value) {
    return _mm512_sqrt_ps(value);
}

MARCH_INLINE vint gather_word(const void *base, vint index, int scale) {
    return (vint)(scale == 1   ? _mm512_i32gather_epi32((__m512i)index, base, 1)
                  : scale == 2 ? _mm512_i32gather_epi32((__m512i)index, base, 2)
                               : _mm512_i32gather_epi32((__m512i)index, base, 4));
}

MARCH_INLINE void gather_entries(const packed_rgba *entries, vint index, rgba pair[2]) {
    uint32_t offsets[LANES];
    _mm512_storeu_si512(offsets, (__m512i)(index * (int32_t)sizeof *entries));
    __asm__("" : "+m"(offsets)); /* through memory is quicker than by extraction */

    /* A row holds both entries of two lanes. Its quarters are then sorted by entry. */
    vfloat rows[2][4];
    for (int lane = 0; lane < 4; lane++) {
        vfloat halves[2];
        for (int half = 0; half < 2; half++) {
            const float *low = (const float *)((const char *)entries + offsets[8 * half + lane]);
            const float *high =
                (const float *)((const char *)entries + offsets[8 * half + lane + 4]);
            halves[half] = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(low)),
                                              _mm256_loadu_ps(high), 1);
        }
        rows[0][lane] = _mm512_shuffle_f32x4(halves[0], halves[1], 0x88);
        rows[1][lane] = _mm512_shuffle_f32x4(halves[0], halves[1], 0xdd);
    }
    for (int i = 0; i < 2; i++) {
        const vfloat red_green[2] = {_mm512_unpacklo_ps(rows[i][0], rows[i][1]),
                                     _mm512_unpacklo_ps(rows[i][2], rows[i][3])};
        const vfloat blue_alpha[2] = {_mm512_unpackhi_ps(rows[i][0], rows[i][1]),
                                      _mm512_unpackhi_ps(rows[i][2], rows[i][3])};
        pair[i] = (rgba){_mm512_shuffle_ps(red_green[0], red_green[1], 0x44),
                         _mm512_shuffle_ps(red_green[0], red_green[1], 0xee),
                         _mm512_shuffle_ps(blue_alpha[0], blue_alpha[1], 0x44),
                         _mm512_shuffle_ps(blue_alpha[0], blue_alpha[1], 0xee)};
    }
}

#elif LANES == 8

/* ---- AVX2 ------------------------------------------------------------------------------------ */

MARCH_INLINE bool any_lane(vmask condition) {
    return _mm256_movemask_ps((vfloat)condition) != 0;
}

MARCH_INLINE vfloat vselect(vmask condition, vfloat if_so, vfloat if_not) {
    return _mm256_blendv_ps(if_not, if_so, (vfloat)condition);
}

MARCH_INLINE vfloat vmin(vfloat a, vfloat b) {
    return _mm256_min_ps(a, b);
}

MARCH_INLINE vfloat vmax(vfloat a, vfloat b) {
    return _mm256_max_ps(a, b);
}

MARCH_INLINE vfloat vsqrt(vfloat value) {
    return _mm256_sqrt_ps(value);
}

/* Taken out two at a time, which halves the slow moves out of the vector. */
MARCH_INLINE uint32_t index_in_lane(vint index, int lane) {
    typedef uint64_t index_pairs __attribute__((vector_size(sizeof index)));
    return (uint32_t)(((index_pairs)index)[lane / 2] >> 32 * (lane % 2));
}

MARCH_INLINE __m256i word_in_all_lanes(const void *base, uint32_t index, int scale) {
    int32_t word;
    memcpy(&word, (const char *)base + (size_t)index * (size_t)scale, sizeof word);
    return _mm256_set1_epi32(word);
}

/* Broadcasts and blends beat the gather instruction on AMD, and on Intel with mitigations. */
MARCH_INLINE vint gather_word(const void *base, vint index, int scale) {
    __m256i pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_blend_epi32(
            word_in_all_lanes(base, index_in_lane(index, 2 * i), scale),
            word_in_all_lanes(base, index_in_lane(index, 2 * i + 1), scale), 0xaa);
    return (vint)_mm256_blend_epi32(_mm256_blend_epi32(pairs[0], pairs[1], 0xcc),
                                    _mm256_blend_epi32(pairs[2], pairs[3], 0xcc), 0xf0);
}

MARCH_INLINE void gather_entries(const packed_rgba *entries, vint index, rgba pair[2]) {
    const vint offsets = index * (int32_t)sizeof *entries;
    for (int i = 0; i < 2; i++) {
        const char *base = (const char *)(entries + i);
        vfloat rows[4];
        for (int lane = 0; lane < 4; lane++)
            rows[lane] =
                _mm256_loadu2_m128((const float *)(base + index_in_lane(offsets, lane + 4)),
                                   (const float *)(base + index_in_lane(offsets, lane)));
        const vfloat red_green[2] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                                     _mm256_unpacklo_ps(rows[2], rows[3])};
        const vfloat blue_alpha[2] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                                      _mm256_unpackhi_ps(rows[2], rows[3])};
        pair[i] = (rgba){_mm256_shuffle_ps(red_green[0], red_green[1], 0x44),
                         _mm256_shuffle_ps(red_green[0], red_green[1], 0xee),
                         _mm256_shuffle_ps(blue_alpha[0], blue_alpha[1], 0x44),
                         _mm256_shuffle_ps(blue_alpha[0], blue_alpha[1], 0xee)};
    }
}

#else

/* ---- SSE2, NEON, or whatever the compiler makes of plain vectors ----------------------------- */

MARCH_INLINE vfloat vselect(vmask condition, vfloat if_so, vfloat if_not) {
    return (vfloat)((condition & (vint)if_so) | (~condition & (vint)if_not));
}

#ifdef __SSE2__

MARCH_INLINE bool any_lane(vmask condition) {
    return _mm_movemask_ps((vfloat)condition) != 0;
}

MARCH_INLINE vfloat vmin(vfloat a, vfloat b) {
    return _mm_min_ps(a, b);
}

MARCH_INLINE vfloat vmax(vfloat a, vfloat b) {
    return _mm_max_ps(a, b);
}

MARCH_INLINE vfloat vsqrt(vfloat value) {
    return _mm_sqrt_ps(value);
}

#else

MARCH_INLINE bool any_lane(vmask condition) {
    typedef uint64_t halves __attribute__((vector_size(16)));
    return (((halves)condition)[0] | ((halves)condition)[1]) != 0;
}

MARCH_INLINE vfloat vmin(vfloat a, vfloat b) {
    return vselect(a < b, a, b);
}

MARCH_INLINE vfloat vmax(vfloat a, vfloat b) {
    return vselect(a > b, a, b);
}

MARCH_INLINE vfloat vsqrt(vfloat value) {
    return (vfloat){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
}

#endif

MARCH_INLINE vint gather_word(const void *base, vint index, int scale) {
    int32_t words[LANES];
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&words[lane], (const char *)base + (ptrdiff_t)index[lane] * scale, sizeof *words);
    return (vint){words[0], words[1], words[2], words[3]};
}

MARCH_INLINE void gather_entries(const packed_rgba *entries, vint index, rgba pair[2]) {
    for (int i = 0; i < 2; i++) {
        vfloat rows[LANES];
        for (int lane = 0; lane < LANES; lane++)
            memcpy(&rows[lane], &entries[index[lane] + i], sizeof *rows);
        vfloat columns[4];
        for (int part = 0; part < 4; part++)
            columns[part] = (vfloat){rows[0][part], rows[1][part], rows[2][part], rows[3][part]};
        pair[i] = (rgba){columns[0], columns[1], columns[2], columns[3]};
    }
}

#endif

/* ---- Any width ------------------------------------------------------------------------------- */

MARCH_INLINE bool any_ray(vmask condition) {
    return any_lane(condition);
}

MARCH_INLINE vmask vnot(vmask condition) {
    return ~condition;
}

MARCH_INLINE vint to_int(vfloat value) {
    return __builtin_convertvector(value, vint);
}

MARCH_INLINE vfloat to_float(vint value) {
    return __builtin_convertvector(value, vfloat);
}

MARCH_INLINE vfloat vabs(vfloat value) {
    return (vfloat)((vint)value & INT32_MAX);
}

MARCH_INLINE vint index_at_most(vint index, int32_t last) {
    const vmask within = (vuint)index < (uint32_t)last;
    return (index & within) | (last & ~within);
}

MARCH_INLINE vfloat vsaturate(vfloat value) {
    return vmin(vmax(value, splat(0)), splat(1));
}

MARCH_INLINE vfloat vrsqrt(vfloat value) {
    return 1.0f / vsqrt(value);
}

MARCH_INLINE vint floor_fract(vfloat positive, vfloat *fraction) {
    *fraction = positive - to_float(to_int(positive));
    return to_int(positive);
}

MARCH_INLINE vint gather_byte(const uint8_t *bytes, vint index) {
    return gather_word(bytes, index, 1) & 0xff;
}

/* The series of atanh, on a mantissa between the roots of 1/2 and 2. */
MARCH_INLINE vfloat vlog2(vfloat positive) {
    const vint exponent = ((vint)positive - 0x3f3504f3) >> 23;
    const vfloat mantissa = (vfloat)((vint)positive - exponent * (1 << 23));
    const vfloat s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    return to_float(exponent) + s * (2.8853901f + s2 * (0.9617967f + s2 * 0.5770780f));
}

/* The Taylor series, on a fraction from -1/2 to 1/2. */
MARCH_INLINE vfloat vexp2(vfloat value) {
    value = vmin(vmax(value, splat(-60)), splat(60));
    const vint exponent = to_int(value + 127.5f);
    const vfloat f = value - to_float(exponent - 127);
    const vfloat tail = 0.05550411f + f * (0.009618129f + f * 0.001333356f);
    return (vfloat)(exponent << 23) * (1.0f + f * (0.6931472f + f * (0.2402265f + f * tail)));
}
