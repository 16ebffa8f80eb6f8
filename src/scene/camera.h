/* The camera of the image model. */
#pragma once

#include "voxmarch.h"

/* `scene` has no automatic camera field. */
vxm_camera camera_of(const vxm_scene *scene, const vxm_volume *volume);
