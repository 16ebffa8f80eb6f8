/* Random numbers that depend on nothing but a seed and a count, so that any order repeats. */
#pragma once

#include "lanes/lanes.h"

/* MurmurHash3's final mixing. */
MARCH_INLINE bits hashed(bits value) {
    value = (value ^ value >> 16) * 0x85ebca6bU;
    value = (value ^ value >> 13) * 0xc2b2ae35U;
    return value ^ value >> 16;
}

/* Above 0 and below 1. */
MARCH_INLINE real fraction_of(bits value) {
    return (to_real((whole)(value >> 9)) + 0.5f) * (1.0f / (1 << 23));
}

#define GOLDEN_RATIO_BITS 0x9e3779b9U

MARCH_INLINE real next_random(bits *state) {
    *state += GOLDEN_RATIO_BITS;
    return fraction_of(hashed(*state));
}

/* Uniform over the sphere. */
MARCH_INLINE vec3 random_direction(bits *state) {
    const real z = 2.0f * next_random(state) - 1.0f;
    const real half_angle = 3.14159265f * (next_random(state) - 0.5f),
               squared = half_angle * half_angle;
    const real sine =
        half_angle *
        (1.0f + squared * (-0.1666568f + squared * (0.0083124f - squared * 0.0001849f)));
    const real cosine =
        1.0f + squared * (-0.4999356f + squared * (0.0415070f - squared * 0.0012758f));
    const real ring_squared = 1.0f - z * z, ring = ring_squared * inverse_root(ring_squared);
    return vec3_of(ring * (cosine * cosine - sine * sine), ring * 2.0f * sine * cosine, z);
}
