/* From a ray's colour to the bytes of its pixel. */
#pragma once

#include "lanes/lanes.h"

MARCH_INLINE whole to_byte(real fraction) {
    return to_whole(saturated(fraction) * 255.0f + 0.5f);
}

/* Lays a premultiplied colour over the background. In memory: red, green, blue, straight alpha. */
MARCH_INLINE whole pixel_of(const march_view *view, rgba color) {
    const real rest = 1.0f - color.alpha;
    const real alpha = color.alpha + rest * view->background[3];
    const real straighten = 1.0f / greater(alpha, spread(1e-6f));
    const whole red = to_byte((color.red + rest * view->background[0]) * straighten);
    const whole green = to_byte((color.green + rest * view->background[1]) * straighten);
    const whole blue = to_byte((color.blue + rest * view->background[2]) * straighten);
    /* Alpha is multiplied in as a signed byte, since shifting into the sign bit is undefined. */
    return red | green << 8 | blue << 16 | ((to_byte(alpha) ^ 0x80) - 0x80) * (1 << 24);
}

MARCH_INLINE whole background_pixel(const march_view *view) {
    const rgba nothing = {spread(0), spread(0), spread(0), spread(0)};
    return pixel_of(view, nothing);
}

/* Whether the volume may show in a rectangle of pixels. */
MARCH_INLINE bool may_show_in(const march_view *view, int left, int top, int width, int height) {
    return left < view->covered[2] && left + width > view->covered[0] && top < view->covered[3] &&
           top + height > view->covered[1];
}
