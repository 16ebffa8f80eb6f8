/* Sixteen lanes. */
#pragma once

#include <immintrin.h>

MARCH_INLINE bool any_lane(mask condition) {
    return _mm512_movepi32_mask((__m512i)condition) != 0;
}

MARCH_INLINE real choose(mask condition, real if_so, real if_not) {
    return (real)((condition & (whole)if_so) | (~condition & (whole)if_not));
}

MARCH_INLINE real lesser(real a, real b) {
    return _mm512_min_ps(a, b);
}

MARCH_INLINE real greater(real a, real b) {
    return _mm512_max_ps(a, b);
}

MARCH_INLINE real root(real value) {
    return _mm512_sqrt_ps(value);
}

MARCH_INLINE whole load_word(const void *base, whole index, int scale) {
    return (whole)(scale == 1   ? _mm512_i32gather_epi32((__m512i)index, base, 1)
                   : scale == 2 ? _mm512_i32gather_epi32((__m512i)index, base, 2)
                                : _mm512_i32gather_epi32((__m512i)index, base, 4));
}

MARCH_INLINE void load_entries(const stored_color *entries, whole index, rgba pair[2]) {
    uint32_t offsets[LANES];
    _mm512_storeu_si512(offsets, (__m512i)(index * (int32_t)sizeof *entries));
    __asm__("" : "+m"(offsets)); /* through memory is quicker than by extraction */

    /* A row holds both entries of two lanes. Its quarters are then sorted by entry. */
    real rows[2][4];
    for (int lane = 0; lane < 4; lane++) {
        real halves[2];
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
        const real red_green[2] = {_mm512_unpacklo_ps(rows[i][0], rows[i][1]),
                                   _mm512_unpacklo_ps(rows[i][2], rows[i][3])};
        const real blue_alpha[2] = {_mm512_unpackhi_ps(rows[i][0], rows[i][1]),
                                    _mm512_unpackhi_ps(rows[i][2], rows[i][3])};
        pair[i] = (rgba){_mm512_shuffle_ps(red_green[0], red_green[1], 0x44),
                         _mm512_shuffle_ps(red_green[0], red_green[1], 0xee),
                         _mm512_shuffle_ps(blue_alpha[0], blue_alpha[1], 0x44),
                         _mm512_shuffle_ps(blue_alpha[0], blue_alpha[1], 0xee)};
    }
}
