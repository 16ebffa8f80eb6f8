/* What voxmarch can be asked to do. */
#pragma once

#include "base/json.h"
#include "cli/arguments.h"

vxm_status run_render(const arguments *given, vxm_report *report);
vxm_status run_bench(const arguments *given, vxm_report *report);
vxm_status run_info(const arguments *given, vxm_report *report);
void print_devices(const arguments *given);
void print_presets(void);

/* Prints to standard output, and releases `root`. */
vxm_status print_json(json_object *root, vxm_report *report);
