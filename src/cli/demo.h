/* A volume to look at with no file at hand: a knotted rope of vortex filaments, in a sheath. */
#pragma once

#include "voxmarch.h"

/* Whether `name` is "demo", and no such file exists. */
bool names_the_demo(const char *name);

vxm_status create_demo_volume(vxm_volume **volume, vxm_report *report);
