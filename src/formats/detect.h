/* The one way from a path to a stored volume, whatever the format. */
#pragma once

#include "formats/format.h"

/* Finds the input's format and reads it, as a format's `read` does. Applies the spacing option. */
vxm_status format_read(const read_request *request, stored_volume *stored);
