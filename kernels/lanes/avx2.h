/* Eight lanes. */
#pragma once

#include <immintrin.h>

MARCH_INLINE bool any_lane(mask condition) {
    return _mm256_movemask_ps((real)condition) != 0;
}

MARCH_INLINE real choose(mask condition, real if_so, real if_not) {
    return _mm256_blendv_ps(if_not, if_so, (real)condition);
}

MARCH_INLINE real lesser(real a, real b) {
    return _mm256_min_ps(a, b);
}

MARCH_INLINE real greater(real a, real b) {
    return _mm256_max_ps(a, b);
}

MARCH_INLINE real root(real value) {
    return _mm256_sqrt_ps(value);
}

/* Taken out two at a time, which halves the slow moves out of the vector. */
MARCH_INLINE uint32_t index_in_lane(whole index, int lane) {
    typedef uint64_t index_pairs __attribute__((vector_size(sizeof index)));
    return (uint32_t)(((index_pairs)index)[lane / 2] >> 32 * (lane % 2));
}

MARCH_INLINE __m256i word_in_all_lanes(const void *base, uint32_t index, int scale) {
    int32_t word;
    memcpy(&word, (const char *)base + (size_t)index * (size_t)scale, sizeof word);
    return _mm256_set1_epi32(word);
}

/* Broadcasts and blends beat the gather instruction on AMD, and on Intel with mitigations. */
MARCH_INLINE whole load_word(const void *base, whole index, int scale) {
    __m256i pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = _mm256_blend_epi32(
            word_in_all_lanes(base, index_in_lane(index, 2 * i), scale),
            word_in_all_lanes(base, index_in_lane(index, 2 * i + 1), scale), 0xaa);
    return (whole)_mm256_blend_epi32(_mm256_blend_epi32(pairs[0], pairs[1], 0xcc),
                                     _mm256_blend_epi32(pairs[2], pairs[3], 0xcc), 0xf0);
}

MARCH_INLINE void load_entries(const stored_color *entries, whole index, rgba pair[2]) {
    const whole offsets = index * (int32_t)sizeof *entries;
    for (int i = 0; i < 2; i++) {
        const char *base = (const char *)(entries + i);
        real rows[4];
        for (int lane = 0; lane < 4; lane++)
            rows[lane] =
                _mm256_loadu2_m128((const float *)(base + index_in_lane(offsets, lane + 4)),
                                   (const float *)(base + index_in_lane(offsets, lane)));
        const real red_green[2] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                                   _mm256_unpacklo_ps(rows[2], rows[3])};
        const real blue_alpha[2] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                                    _mm256_unpackhi_ps(rows[2], rows[3])};
        pair[i] = (rgba){_mm256_shuffle_ps(red_green[0], red_green[1], 0x44),
                         _mm256_shuffle_ps(red_green[0], red_green[1], 0xee),
                         _mm256_shuffle_ps(blue_alpha[0], blue_alpha[1], 0x44),
                         _mm256_shuffle_ps(blue_alpha[0], blue_alpha[1], 0xee)};
    }
}
