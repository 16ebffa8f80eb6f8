/* From a path to the volume that the options select. */
#pragma once

#include "formats/format.h"

/* Opens the file, selects, and notes what else it holds. The caller releases `stored`, even after a
 * failure, and adds the path to the message. */
vxm_status open_selected(const read_request *request, vxm_dataset *stored);
