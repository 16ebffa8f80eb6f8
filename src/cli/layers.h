/* A setting comes from a flag, or else from a Slicer file given to --tf, or else from --scene. */
#pragma once

#include "cli/arguments.h"

enum { MOST_SETTINGS = 128 };

/* The last value that the command line gives each setting. */
typedef struct {
    int count;
    struct {
        const vxm_setting *setting;
        const char *value;
    } at[MOST_SETTINGS];
} setting_flags;

/* Checks a flag's value, and keeps it for layers_apply. */
vxm_status layers_add_flag(setting_flags *flags, const vxm_setting *setting, const char *value,
                           arguments *parsed, vxm_report *report);

vxm_status layers_apply(const setting_flags *flags, arguments *parsed, vxm_report *report);
