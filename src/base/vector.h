/* Vectors by value, for geometry that reads as formulas. */
#pragma once

#include "base/affine.h"

typedef struct {
    double at[3];
} vec3;

static inline vec3 vec3_of(const double at[3]) {
    return (vec3){{at[0], at[1], at[2]}};
}

static inline vec3 vec3_along(int axis, double length) {
    vec3 result = {0};
    result.at[axis] = length;
    return result;
}

/* a + factor b */
static inline vec3 vec3_add_scaled(vec3 a, vec3 b, double factor) {
    for (int i = 0; i < 3; i++)
        a.at[i] += factor * b.at[i];
    return a;
}

static inline vec3 vec3_sub(vec3 a, vec3 b) {
    return vec3_add_scaled(a, b, -1);
}

static inline vec3 vec3_scale(vec3 v, double factor) {
    return vec3_add_scaled((vec3){0}, v, factor);
}

static inline vec3 vec3_transform(const double matrix[16], vec3 point) {
    vec3 result;
    affine_point(matrix, point.at, result.at);
    return result;
}
