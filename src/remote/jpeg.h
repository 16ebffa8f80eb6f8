/* Encodes a picture as one JPEG, on several threads. */
#pragma once

#include "base/buffer.h"

typedef struct {
    buffer room; /* the owner frees it */
    size_t size;
} jpeg_buffer;

/* `pixels` are RGBA, whose alpha is ignored. The result is the same for any number of threads. */
vxm_status jpeg_encode(const uint8_t *pixels, const int size[2], int quality, jpeg_buffer *jpeg,
                       vxm_report *report);
