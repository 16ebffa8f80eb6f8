/* Opens what the command line names. */
#pragma once

#include "cli/arguments.h"

/* Opens a file, or generates the demo volume. */
vxm_status open_input(const char *name, const vxm_read_options *options, vxm_volume **volume,
                      vxm_report *report);

/* Opens the input, and meanwhile starts the GPU if that is the backend asked for. */
vxm_status open_input_for_rendering(const arguments *given, vxm_volume **volume,
                                    vxm_report *report);
