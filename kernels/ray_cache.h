/* The part of a ray's state that the march needs only now and then.
 *
 * On the GPU it lives in the block's shared memory, which leaves the registers to the part that
 * every sample needs. Slot by slot, neighbouring threads use neighbouring words, so a warp never
 * meets a bank conflict. On the CPU it is a local array. */
#pragma once

#include "lanes/lanes.h"

typedef enum {
    CACHED_STEPS_PER_CELL_X, /* signed, like the ray's direction */
    CACHED_STEPS_PER_CELL_Y,
    CACHED_STEPS_PER_CELL_Z,
    CACHED_LENGTH, /* of the ray's span in the box, in steps */
    RAY_CACHE_SLOTS
} ray_cache_slot;

typedef struct {
    real *slots; /* this ray's first */
    int stride;  /* from one of its slots to the next */
} ray_cache;

MARCH_INLINE void cache_put(ray_cache cache, ray_cache_slot slot, real value) {
    cache.slots[slot * cache.stride] = value;
}

/* Where the cache is shared, the load is volatile, or the compiler would keep a register too. */
MARCH_INLINE real cache_get(ray_cache cache, ray_cache_slot slot) {
    const real *value = &cache.slots[slot * cache.stride];
    return cache.stride > 1 ? *(const volatile real *)value : *value;
}
