/* Reads the command line, the same way for every voxmarch program. */
#pragma once

#include "cli/arguments.h"

/* VXM_ERROR_ARGUMENT means wrong usage. `parsed` points into `words` and into itself. Its
 * settings are those of --scene, then of --tf, then of the other flags. */
vxm_status parse_arguments(int count, char **words, arguments *parsed, vxm_report *report);
