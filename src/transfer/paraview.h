/* ParaView's JSON presets. */
#pragma once

#include "base/json.h"

/* Adds the preset called `name`, or the first if that is NULL, to an empty `transfer`. */
vxm_status paraview_read(const json_object *root, const char *path, const char *name,
                         vxm_transfer *transfer, vxm_report *report);
