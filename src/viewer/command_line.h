/* The command that renders the view with no display. */
#pragma once

#include "viewer/viewer.h"

void copy_command_line(viewer *app);

/* vxm_setting_format, at any length. The caller frees it. */
char *setting_text(const vxm_setting *setting, const void *parameters);
