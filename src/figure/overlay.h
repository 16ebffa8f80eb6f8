/* The scale bar, the colour bar and the axes. */
#pragma once

#include "scene/layer.h"
#include "scene/view.h"

/* Draws what a resolved view asks for over its picture, with the colours and the unit of `layer`.
 */
vxm_status overlay_paint(const scene_layer *layer, const scene_view *view, vxm_image *image,
                         vxm_report *report);
