/* Pictures as video encoders want them: BT.709, with one colour for each square of four pixels.
 * Converting here spreads the work over threads, and sends ffmpeg under half as many bytes. */
#pragma once

#include "voxmarch.h"

/* An odd width or height gains a copy of its last column or row. */
static inline int yuv_even(int pixels) {
    return pixels + pixels % 2;
}

/* The three planes of yuv420p, which the caller frees; NULL if there is no memory. */
uint8_t *yuv_from_image(const vxm_image *image, size_t *size);
