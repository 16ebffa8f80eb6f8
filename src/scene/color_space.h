/* Blending sRGB colours in other spaces. */
#pragma once

#include "voxmarch.h"

/* Indexed by vxm_color_space; ends with NULL. */
extern const char *const COLOR_SPACE_NAMES[];

void color_blend(vxm_color_space space, const double from[3], const double to[3], double fraction,
                 double rgb[3]);
