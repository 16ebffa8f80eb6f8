/* The module that links libjpeg. */
#pragma once

#include "base/buffer.h"
#include "formats/samples.h"

typedef struct {
    /* Gives the shape of the file in `bytes`, which has one sample or three. Unless `pixels` is
     * NULL, it also decodes them there. */
    vxm_status (*read)(const uint8_t *bytes, size_t size, page_shape *shape, uint8_t *pixels,
                       vxm_report *report);
} jpeg_module;
