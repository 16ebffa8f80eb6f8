/* Lanes of 4, 8 or 16 rays, as GCC and Clang vectors. See single.h for what each function means. */
#pragma once

typedef float real __attribute__((vector_size(4 * LANES)));
typedef int32_t whole __attribute__((vector_size(4 * LANES)));
typedef uint32_t bits __attribute__((vector_size(4 * LANES)));
typedef whole mask;

typedef struct {
    real red, green, blue, alpha;
} rgba;

MARCH_INLINE real spread(float value) {
    return value - (real){0};
}

/* Each of these gives any_lane, choose, lesser, greater, root, load_word and load_entries. */
#if LANES == 16
#include "lanes/avx512.h"
#elif LANES == 8
#include "lanes/avx2.h"
#else
#include "lanes/portable.h"
#endif

MARCH_INLINE bool any_ray(mask condition) {
    return any_lane(condition);
}

MARCH_INLINE mask is_not(mask condition) {
    return ~condition;
}

MARCH_INLINE whole to_whole(real value) {
    return __builtin_convertvector(value, whole);
}

MARCH_INLINE real to_real(whole value) {
    return __builtin_convertvector(value, real);
}

MARCH_INLINE real magnitude(real value) {
    return (real)((whole)value & INT32_MAX);
}

MARCH_INLINE whole index_at_most(whole index, int32_t last) {
    const mask within = (bits)index < (uint32_t)last;
    return (index & within) | (last & ~within);
}

MARCH_INLINE real saturated(real value) {
    return lesser(greater(value, spread(0)), spread(1));
}

MARCH_INLINE real inverse_root(real value) {
    return 1.0f / root(value);
}

MARCH_INLINE whole split(real positive, real *fraction) {
    *fraction = positive - to_real(to_whole(positive));
    return to_whole(positive);
}

MARCH_INLINE whole load_byte(const uint8_t *bytes, whole index) {
    return load_word(bytes, index, 1) & 0xff;
}

/* The series of atanh, on a mantissa between the roots of 1/2 and 2. */
MARCH_INLINE real logarithm2(real positive) {
    const whole exponent = ((whole)positive - 0x3f3504f3) >> 23;
    const real mantissa = (real)((whole)positive - exponent * (1 << 23));
    const real s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    return to_real(exponent) + s * (2.8853901f + s2 * (0.9617967f + s2 * 0.5770780f));
}

/* The Taylor series, on a fraction from -1/2 to 1/2. */
MARCH_INLINE real exponential2(real value) {
    value = lesser(greater(value, spread(-60)), spread(60));
    const whole exponent = to_whole(value + 127.5f);
    const real f = value - to_real(exponent - 127);
    const real tail = 0.05550411f + f * (0.009618129f + f * 0.001333356f);
    return (real)(exponent << 23) * (1.0f + f * (0.6931472f + f * (0.2402265f + f * tail)));
}
