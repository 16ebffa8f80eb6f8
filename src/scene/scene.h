/* From a caller's scene to one with nothing left to choose. */
#pragma once

#include "voxmarch.h"

/* Checks `given`, and copies it to `resolved` with every automatic field filled in. Outside
 * VXM_ISO, `iso` may stay automatic. */
vxm_status scene_resolve(const vxm_scene *given, const vxm_volume *volume, vxm_scene *resolved,
                         vxm_report *report);

/* vxm_scene_passes for a scene that has been checked. */
int scene_passes(const vxm_scene *scene);
