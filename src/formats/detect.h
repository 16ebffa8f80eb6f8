/* The one way from a path to a dataset, whatever the format. */
#pragma once

#include "formats/format.h"

/* Finds the input's format and opens it, as a format's `open` does. */
vxm_status format_open(const read_request *request, vxm_dataset *dataset);
