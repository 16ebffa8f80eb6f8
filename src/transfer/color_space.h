/* Blending sRGB colours in other spaces. */
#pragma once

#include "voxmarch.h"

/* Indexed by vxm_color_space; ends with NULL. */
extern const char *const COLOR_SPACE_NAMES[];

/* Takes VTK's names too, in any letter case. */
vxm_status color_space_find(const char *name, vxm_color_space *space, vxm_report *report);

void color_blend(vxm_color_space space, const double from[3], const double to[3], double fraction,
                 double rgb[3]);
