/* Whatever --tf can name: "auto", a preset, a file, or points inline. */
#pragma once

#include "voxmarch.h"

/* Sets the scene's transfer function and, from a Slicer file, its filter and lighting. A relative
 * path starts at `folder`, which is empty or ends with a slash.  */
vxm_status transfer_parse(const char *text, const char *folder, vxm_scene *scene,
                          vxm_report *report);
