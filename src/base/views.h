/* What the library and its programs both ask of a view's settings. */
#pragma once

#include "voxmarch.h"

/* These modes show a colour for every value, and take no notice of opacity. */
static inline bool is_projection(vxm_mode mode) {
    return mode == VXM_MIP || mode == VXM_MINIP || mode == VXM_AVERAGE || mode == VXM_SLICE;
}

/* No shadow shows on such a background, and no alpha. */
static inline bool is_opaque_black(const double rgba[4]) {
    return rgba[0] + rgba[1] + rgba[2] == 0 && rgba[3] == 1;
}
