/* A rendered picture in host memory. */
#pragma once

#include "base/buffer.h"

struct vxm_image {
    int width, height;
    buffer pixels;
};

/* Creates `*image` if it is NULL. Its pixels are then undefined. */
vxm_status image_resize(vxm_image **image, int width, int height, vxm_report *report);
