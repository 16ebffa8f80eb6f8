/* The types that the marcher is written over. Each holds one value for every ray of a group.
 *
 *   real    floats. C's operators work on them, also with a plain float on one side.
 *   whole   32-bit integers.
 *   mask    what comparisons give; combine with & and |.
 *
 * A group is one ray on the GPU and on the scalar CPU path. A file that defines LANES as 4, 8 or 16
 * before it includes this one gets SIMD packets of that many. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "frame.h"

#ifdef __CUDACC__
#define MARCH_INLINE static __host__ __device__ __forceinline__
#else
#define MARCH_INLINE static inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__)
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

#ifndef LANES
#define LANES 1
#endif

#if LANES == 1
#include "lanes/single.h"
#else
#include "lanes/packet.h"
#endif

typedef struct {
    real x, y, z;
} vec3;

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

MARCH_INLINE vec3 vec3_of(real x, real y, real z) {
    const vec3 result = {x, y, z};
    return result;
}

/* The one difference between the device and the host: who filters the voxels. */
#ifdef __CUDA_ARCH__
MARCH_INLINE real fetch_voxel(const march_volume *volume, march_style, vec3 at) {
    return tex3D<float>(volume->texture, at.x, at.y, at.z);
}
#else
#include "lanes/host_voxels.h"
#endif
