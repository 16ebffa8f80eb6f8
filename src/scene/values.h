/* The kinds of value that a setting can have: reading, writing and checking each. */
#pragma once

#include "voxmarch.h"

/* Fails unless `field`, the setting's part of its struct, is within the setting's limits. */
vxm_status value_check(const vxm_setting *setting, const void *field, vxm_report *report);
