/* Arrays that grow at their end. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

/* Returns `items`, which holds `count` and has grown only through this function, with room for one
 * more. Returns NULL, and leaves `items` as it is, if memory is short. */
static inline void *list_with_room(void *items, size_t count, size_t item_size) {
    const bool full = (count & (count - 1)) == 0; /* capacities are powers of two */
    return full ? reallocarray(items, count ? 2 * count : 1, item_size) : items;
}
