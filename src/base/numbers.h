/* Small arithmetic that C leaves out. */
#pragma once

#include <math.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

static inline int clamp_int(int value, int low, int high) {
    return min_int(max_int(value, low), high);
}

/* NaN becomes `low`. */
static inline double clamp(double value, double low, double high) {
    return value > low ? (value < high ? value : high) : low;
}

static inline double lerp(double from, double to, double fraction) {
    return from + (to - from) * fraction;
}

static inline size_t divide_up(size_t dividend, size_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

static inline double radians(double degrees) {
    return degrees * (M_PI / 180);
}

/* To the power of ten at or below `precision`, so that the number is short as text. */
static inline double round_to_precision(double value, double precision) {
    const double exponent = floor(log10(precision)), unit = pow(10, fabs(exponent));
    const double result = exponent < 0 ? round(value * unit) / unit : round(value / unit) * unit;
    return isfinite(result) ? result + 0.0 : value; /* the sum turns -0 into 0 */
}
