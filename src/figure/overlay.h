/* The scale bar, the colour bar and the axes. */
#pragma once

#include "voxmarch.h"

/* Draws what a resolved scene asks for over its picture. */
vxm_status overlay_draw(const vxm_volume *volume, const vxm_scene *scene, vxm_image *image,
                        vxm_report *report);
