/* From a ray's colour to the bytes of its pixel. */
#pragma once

#include "classify.h"
#include "lanes/pixels.h"

MARCH_INLINE bits to_byte(real fraction) {
    return (bits)to_whole(saturated(fraction) * 255.0f + 0.5f);
}

MARCH_INLINE real displayed(real light) {
    return power(alpha_of_extinction(light), spread(1 / 2.2f));
}

/* Linear light, with a soft shoulder, to the display's values. Both are premultiplied. */
MARCH_INLINE rgba tone_mapped(const march_film *film, rgba color) {
    const vec3 light = scaled(rgb_of(color), film->exposure / greater(color.alpha, spread(1e-6f)));
    const vec3 shown = vec3_of(displayed(light.x), displayed(light.y), displayed(light.z));
    return rgba_of(scaled(shown, color.alpha), color.alpha);
}

/* Lays a premultiplied colour over the background. In memory: red, green, blue, straight alpha. */
MARCH_INLINE bits over_background(const march_film *film, rgba color) {
    const real rest = 1.0f - color.alpha, alpha = color.alpha + rest * film->background[3];
    const vec3 rgb = scaled(along(rgb_of(color), vec3_from(film->background), rest),
                            1.0f / greater(alpha, spread(1e-6f)));
    return to_byte(rgb.x) | to_byte(rgb.y) << 8 | to_byte(rgb.z) << 16 | to_byte(alpha) << 24;
}

/* Records one pass's premultiplied colour, and shows the mean of the passes so far. */
MARCH_INLINE void expose(const marcher *m, pixel_group group, rgba color) {
    const march_view *view = &m->frame->view;
    const march_film *film = &m->frame->film;
    if (film->totals) {
        if (film->pass > 0)
            color = plus_scaled(load_colors(view, group, film->totals), color, spread(1));
        store_colors(view, group, color, film->totals);
        const real share = spread(1.0f / (float)(film->pass + 1));
        color = rgba_of(scaled(rgb_of(color), share), color.alpha * share);
    }
    if (m->style.mode == MARCH_PATH)
        color = tone_mapped(film, color);
    store_words(view, group, over_background(film, color), film->pixels);
}
