/* Four lanes: SSE2, NEON, or whatever the compiler makes of plain vectors. */
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

MARCH_INLINE real choose(mask condition, real if_so, real if_not) {
    return (real)((condition & (whole)if_so) | (~condition & (whole)if_not));
}

#ifdef __SSE2__

MARCH_INLINE bool any_lane(mask condition) {
    return _mm_movemask_ps((real)condition) != 0;
}

MARCH_INLINE real lesser(real a, real b) {
    return _mm_min_ps(a, b);
}

MARCH_INLINE real greater(real a, real b) {
    return _mm_max_ps(a, b);
}

MARCH_INLINE real root(real value) {
    return _mm_sqrt_ps(value);
}

#else

MARCH_INLINE bool any_lane(mask condition) {
    typedef uint64_t halves __attribute__((vector_size(16)));
    return (((halves)condition)[0] | ((halves)condition)[1]) != 0;
}

MARCH_INLINE real lesser(real a, real b) {
    return choose(a < b, a, b);
}

MARCH_INLINE real greater(real a, real b) {
    return choose(a > b, a, b);
}

MARCH_INLINE real root(real value) {
    return (real){sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3])};
}

#endif

MARCH_INLINE whole load_word(const void *base, whole index, int scale) {
    int32_t words[LANES];
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&words[lane], (const char *)base + (ptrdiff_t)index[lane] * scale, sizeof *words);
    return (whole){words[0], words[1], words[2], words[3]};
}

MARCH_INLINE void load_entries(const stored_color *entries, whole index, rgba pair[2]) {
    for (int i = 0; i < 2; i++) {
        real rows[LANES];
        for (int lane = 0; lane < LANES; lane++)
            memcpy(&rows[lane], &entries[index[lane] + i], sizeof *rows);
        real columns[4];
        for (int part = 0; part < 4; part++)
            columns[part] = (real){rows[0][part], rows[1][part], rows[2][part], rows[3][part]};
        pair[i] = (rgba){columns[0], columns[1], columns[2], columns[3]};
    }
}
