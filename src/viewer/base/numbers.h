/* Limiting and rounding what the pointer sets. */
#pragma once

#include <math.h>

/* NaN becomes `low`. */
static inline double within(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

/* To the power of ten at or below `precision`, so that a dragged value stays short as text. */
static inline double rounded(double value, double precision) {
    const double exponent = floor(log10(precision)), unit = pow(10, fabs(exponent));
    const double result = exponent < 0 ? round(value * unit) / unit : round(value / unit) * unit;
    return isfinite(result) ? result + 0.0 : value; /* the sum turns -0 into 0 */
}
