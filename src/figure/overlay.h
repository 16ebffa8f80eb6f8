/* The scale bar, the colour bars, the axes and the legend. */
#pragma once

#include "scene/layer.h"
#include "scene/view.h"

/* Draws what a resolved view asks for over the picture of its layers. */
vxm_status overlay_draw(const scene_layer *layers, int count, const scene_view *view,
                        vxm_image *image, vxm_report *report);

/* The same on a transparent image, which it makes or resizes. */
vxm_status overlay_render(const scene_layer *layers, int count, const scene_view *view,
                          vxm_image **image, vxm_report *report);
