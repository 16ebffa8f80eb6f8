/* Lanes of one ray: a CUDA thread, or the scalar CPU path. */
#pragma once

typedef float real;
typedef int32_t whole;
typedef uint32_t bits;
typedef bool mask;

typedef struct {
    real red, green, blue, alpha;
} rgba;

MARCH_INLINE real spread(float value) {
    return value;
}

MARCH_INLINE bool any_lane(mask condition) {
    return condition;
}

MARCH_INLINE mask is_not(mask condition) {
    return !condition;
}

MARCH_INLINE real choose(mask condition, real if_so, real if_not) {
    return condition ? if_so : if_not;
}

MARCH_INLINE whole to_whole(real value) {
    return (whole)value;
}

MARCH_INLINE real to_real(whole value) {
    return (real)value;
}

MARCH_INLINE real magnitude(real value) {
    return fabsf(value);
}

/* Negative indices count as too large. */
MARCH_INLINE whole index_at_most(whole index, int32_t last) {
    return (uint32_t)index < (uint32_t)last ? index : last;
}

/* In lesser and greater, a NaN as the first argument gives the second. */
#ifdef __CUDA_ARCH__

MARCH_INLINE real lesser(real a, real b) {
    return fminf(a, b);
}

MARCH_INLINE real greater(real a, real b) {
    return fmaxf(a, b);
}

MARCH_INLINE real saturated(real value) {
    return __saturatef(value);
}

MARCH_INLINE real inverse_root(real value) {
    return rsqrtf(value);
}

MARCH_INLINE real logarithm2(real positive) {
    return __log2f(positive);
}

MARCH_INLINE real exponential2(real value) {
    return exp2f(value);
}

/* Every thread of the warp must call this together. */
MARCH_INLINE bool any_ray(mask condition) {
    return __any_sync(~0U, condition);
}

/* Rounding down onto 2^23 leaves the whole part in the low bits, with no slow conversion. */
MARCH_INLINE whole split(real positive, real *fraction) {
    const float shifted = __fadd_rd(positive, 8388608.0f);
    *fraction = positive - (shifted - 8388608.0f);
    return __float_as_int(shifted) - 0x4b000000;
}

MARCH_INLINE whole load_byte(const uint8_t *bytes, whole index) {
    return __ldg(bytes + (uint32_t)index);
}

MARCH_INLINE whole load_word(const void *base, whole index, int) {
    return __ldg((const int32_t *)base + (uint32_t)index);
}

#else

MARCH_INLINE real lesser(real a, real b) {
    return a < b ? a : b;
}

MARCH_INLINE real greater(real a, real b) {
    return a > b ? a : b;
}

MARCH_INLINE real saturated(real value) {
    return lesser(greater(value, 0), 1);
}

MARCH_INLINE real inverse_root(real value) {
    return 1 / sqrtf(value);
}

MARCH_INLINE real logarithm2(real positive) {
    return log2f(positive);
}

MARCH_INLINE real exponential2(real value) {
    return exp2f(value);
}

MARCH_INLINE bool any_ray(mask condition) {
    return condition;
}

MARCH_INLINE whole split(real positive, real *fraction) {
    *fraction = positive - to_real(to_whole(positive));
    return to_whole(positive);
}

MARCH_INLINE whole load_byte(const uint8_t *bytes, whole index) {
    return bytes[index];
}

/* The four bytes at base + index * scale. */
MARCH_INLINE whole load_word(const void *base, whole index, int scale) {
    whole word;
    memcpy(&word, (const char *)base + (ptrdiff_t)index * scale, sizeof word);
    return word;
}

#endif

/* An entry and the one after it. */
MARCH_INLINE void load_entries(const stored_color *entries, whole index, rgba pair[2]) {
    for (int i = 0; i < 2; i++) {
        const stored_color entry = entries[index + i];
        const rgba color = {entry.red, entry.green, entry.blue, entry.alpha};
        pair[i] = color;
    }
}
