/* Any row of the library's settings table, as text. */
#pragma once

#include "viewer/state/viewer.h"

/* The struct that holds the setting's present value. */
const void *parameters_in(const viewer *app, const vxm_setting *setting);

/* vxm_setting_format, at any length. The caller frees it. */
char *setting_text(const vxm_setting *setting, const void *parameters);

bool setting_agrees(const vxm_setting *setting, const void *a, const void *b);
bool setting_is_default(const vxm_setting *setting, const void *parameters);

/* As its flag would. It may take reading the file again, or a new renderer. */
void setting_apply(viewer *app, const vxm_setting *setting, const char *text);
