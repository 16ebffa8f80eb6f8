/* Parameter structs, filled and checked by the settings table. */
#pragma once

#include "voxmarch.h"

/* Copies a caller's struct, which may be NULL or from an older header, into `checked`, a whole
 * struct of that group. Fails if any field is out of its limits. */
vxm_status settings_import(vxm_group group, const void *given, void *checked, vxm_report *report);

/* Copies back as much as the caller's struct has room for. */
void settings_export(const void *checked, void *given);

/* vxm_setting_parse for "tf". A relative path starts at `folder`: see transfer_parse. */
vxm_status settings_parse_transfer(const char *text, const char *folder, vxm_scene *scene,
                                   vxm_report *report);
