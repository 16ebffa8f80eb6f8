/* The part of a ray's state that the march needs only now and then.
 *
 * On the GPU it lives in the block's shared memory, which leaves the registers to the part that
 * every sample needs. Slot by slot, neighbouring threads use neighbouring words, so a warp meets no
 * bank conflict. On the CPU it is a local array. */
#pragma once

#include "lanes/lanes.h"

/* A vector takes three slots. A kernel makes room only for those that its style can use. */
enum {
    CACHED_LAST_STEP = 0, /* the ray's length, if its short last step is to be taken; or else 0 */
    CACHED_LENGTH = 1,
    LIGHT_RAY_SLOTS = 2,

    CACHED_CUT_NORMAL = 2, /* of the cut that the ray entered through; or else 0 */
    RAY_SLOTS = 5,

    CACHED_POSITION = 5,
    CACHED_DIRECTION = 8,
    CACHED_THROUGHPUT = 11,
    CACHED_RADIANCE = 14,
    CACHED_COVERAGE = 17,
    CACHED_SEED = 18,
    PATH_SLOTS = 19,
};

typedef struct {
    bool is_shared;
    volatile real *shared; /* volatile, or the compiler would keep a register as well */
    int stride;            /* from one of this ray's shared slots to the next */
    real *local;
} ray_cache;

MARCH_INLINE void cache_put(ray_cache cache, int slot, real value) {
    if (cache.is_shared)
        cache.shared[slot * cache.stride] = value;
    else
        cache.local[slot] = value;
}

MARCH_INLINE real cache_get(ray_cache cache, int slot) {
    return cache.is_shared ? cache.shared[slot * cache.stride] : cache.local[slot];
}

MARCH_INLINE void cache_put3(ray_cache cache, int slot, vec3 value) {
    cache_put(cache, slot, value.x);
    cache_put(cache, slot + 1, value.y);
    cache_put(cache, slot + 2, value.z);
}

MARCH_INLINE vec3 cache_get3(ray_cache cache, int slot) {
    return vec3_of(cache_get(cache, slot), cache_get(cache, slot + 1), cache_get(cache, slot + 2));
}
