/* What voxmarch can be asked to do: one file each. */
#pragma once

#include "cli/arguments.h"

vxm_status run_render(const arguments *given, vxm_report *report);
vxm_status run_info(const arguments *given, vxm_report *report);
vxm_status run_bench(const arguments *given, vxm_report *report);
void print_devices(const arguments *given);
void print_presets(void);
void print_help(void);
