/* The styles that get kernels of their own. One more traces paths, and one does the rest. */
#pragma once

#include "lanes/lanes.h"

typedef enum {
    VARIANT_UNLIT,
    VARIANT_LIT,
    VARIANT_UNLIT_PREINTEGRATED,
    VARIANT_LIT_PREINTEGRATED,
    VARIANT_PEAK,
    VARIANT_GENERAL,
    VARIANT_PATH,
} march_variant;

MARCH_INLINE march_variant variant_for(march_style style) {
    if (style.mode == MARCH_PATH)
        return VARIANT_PATH;
    if (style.mode == MARCH_AVERAGE || style.mode == MARCH_ISO || style.lighting == LIGHT_SOFT ||
        style.filter != FILTER_LINEAR || style.cuts || style.logarithmic || style.by_gradient)
        return VARIANT_GENERAL;
    if (style.mode == MARCH_PEAK)
        return VARIANT_PEAK;
    if (style.by_ends)
        return style.lighting == LIGHT_PHONG ? VARIANT_LIT_PREINTEGRATED
                                             : VARIANT_UNLIT_PREINTEGRATED;
    return style.lighting == LIGHT_PHONG ? VARIANT_LIT : VARIANT_UNLIT;
}

/* `style` again, with all that `variant` implies spelled out as constants for the compiler. */
MARCH_INLINE march_style specialised(march_style style, march_variant variant) {
    style.is_general = variant >= VARIANT_GENERAL;
    if (variant == VARIANT_GENERAL) {
        if (style.mode == MARCH_PATH)
            __builtin_unreachable();
    } else if (variant == VARIANT_PATH) {
        style.mode = MARCH_PATH;
        style.lighting = LIGHT_NONE;
        style.by_ends = true;
    } else {
        const bool lit = variant == VARIANT_LIT || variant == VARIANT_LIT_PREINTEGRATED;
        style.mode = variant == VARIANT_PEAK ? MARCH_PEAK : MARCH_COMPOSITE;
        style.lighting = lit ? LIGHT_PHONG : LIGHT_NONE;
        style.by_ends =
            variant == VARIANT_UNLIT_PREINTEGRATED || variant == VARIANT_LIT_PREINTEGRATED;
        style.filter = FILTER_LINEAR;
        style.cuts = style.logarithmic = style.by_gradient = false;
    }
    return style;
}
