/* A scene's lights, in the marcher's terms. */
#pragma once

#include "render/frame_source.h"

/* The length of a gradient, as the marcher measures it, that rises by 1 in the data's own units
 * over 1 in the world. */
double unit_gradient_length(const frame_source *source);

march_light describe_light(const frame_source *source, const vxm_camera *camera);
