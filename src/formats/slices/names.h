/* Which of a folder's files are the slices of one volume. */
#pragma once

#include "formats/files.h"
#include "formats/format.h"

/* Lists them in natural order, and notes the files left out. The result is never empty. The caller
 * frees it, even after a failure. */
vxm_status slice_names_choose(const read_request *request, file_list *slices);
