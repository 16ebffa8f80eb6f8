/* 3D Slicer's volume properties. */
#pragma once

#include "base/json.h"

/* Each fills the scene's empty transfer function, and sets its filter, shading and lighting. */
vxm_status slicer_read_vp(const char *text, vxm_scene *scene, vxm_report *report);
vxm_status slicer_read_json(const json_object *root, vxm_scene *scene, vxm_report *report);
