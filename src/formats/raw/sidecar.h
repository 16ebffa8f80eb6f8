/* The header that lies beside a raw file and describes it. */
#pragma once

#include <limits.h>

#include "voxmarch.h"

/* With `any_name`, every header in the file's folder is asked. Leaves `found` empty if there is
 * none. */
vxm_status find_sidecar(const char *path, bool any_name, char found[PATH_MAX], vxm_report *report);
