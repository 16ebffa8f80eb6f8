/* What voxmarch can be asked to do: one file each. */
#pragma once

#include "cli/arguments.h"

vxm_status run_render(const arguments *given, vxm_report *report);
vxm_status run_info(const arguments *given, vxm_report *report);
vxm_status run_bench(const arguments *given, vxm_report *report);
vxm_status run_devices(const arguments *given, vxm_report *report);
vxm_status run_presets(const arguments *given, vxm_report *report);
vxm_status run_help(const arguments *given, vxm_report *report);
