/* What every part of the march is handed. All of it is inlined, so none of it costs a register
 * where it is a constant. */
#pragma once

#include "ray_cache.h"

typedef struct {
    const march_frame *frame;
    march_style style;           /* the frame's, or constants that say the same */
    const stored_color *entries; /* the frame's table, or a nearer copy */
    ray_cache cache;
} marcher;

MARCH_INLINE bool is_preintegrated(march_style style) {
    return style.by_ends && style.mode != MARCH_ISO;
}
