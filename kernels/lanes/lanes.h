/* The types that the marcher is written over. Each holds one value for every ray of a group.
 *
 *   real    floats. C's operators work on them, also with a plain float on one side.
 *   whole   32-bit integers.
 *   bits    the same, unsigned.
 *   mask    what comparisons give; combine with &, | and is_not.
 *
 * A group is one ray on the GPU and on the scalar CPU path. A file that defines LANES as 4, 8 or 16
 * before it includes this one gets SIMD packets of that many. any_lane asks the group, and
 * any_ray all rays that move in lockstep, which on the GPU is the warp. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "frame.h"

#ifdef __CUDACC__
#define MARCH_INLINE static __host__ __device__ __forceinline__
#define MARCH_BULKY MARCH_INLINE
#elif defined(VOXMARCH_SANITIZED) /* checks in every inlined copy take minutes to compile */
#define MARCH_INLINE static inline
#define MARCH_BULKY static inline
#else
#define MARCH_INLINE static inline __attribute__((always_inline))
#define MARCH_BULKY static __attribute__((noinline, unused)) /* or compiling takes minutes */
#endif

#if defined(__CUDA_ARCH__)
#define ROLLED _Pragma("unroll 1")
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define ROLLED
#define UNROLLED
#else
#define ROLLED _Pragma("GCC unroll 1")
#define UNROLLED _Pragma("GCC unroll 8")
#endif

#ifndef LANES
#define LANES 1
#endif

#if LANES == 1
#include "lanes/single.h"
#else
#include "lanes/packet.h"
#endif

/* NaN becomes `low`. */
MARCH_INLINE real clamped(real value, float low, float high) {
    return lesser(greater(value, spread(low)), spread(high));
}

MARCH_INLINE real blend(real from, real to, real fraction) {
    return from + (to - from) * fraction;
}

/* Exact below 2^22: adding 1.5 * 2^23 pushes the fraction out, quicker than any conversion. */
MARCH_INLINE real rounded(real value) {
    return (value + 12582912.0f) - 12582912.0f;
}

/* A base that is not positive counts as tiny. */
MARCH_INLINE real power(real base, real exponent) {
    return exponential2(exponent * logarithm2(greater(base, spread(1e-30f))));
}

/* `value` where the condition holds, and 0 elsewhere. */
MARCH_INLINE real only(mask condition, real value) {
    return choose(condition, value, spread(0));
}

#include "lanes/vec3.h"

MARCH_INLINE vec3 from_origin(const march_volume *volume, march_style style, vec3 at) {
    return style.bricked ? along(at, vec3_from(volume->origin), spread(-1)) : at;
}

/* The one difference between the device and the host: who filters the voxels. Each gives
 *
 *   fetch_voxel     the nearest voxel, or the linear blend of the eight around a point;
 *   fetch_gradient  the difference of that at one voxel to either side along each axis, in the
 *                   lanes that want it. */
#ifdef __CUDA_ARCH__
#include "lanes/device_voxels.h"
#else
#include "lanes/host_voxels.h"
#endif
