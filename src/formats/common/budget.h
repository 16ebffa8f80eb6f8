/* Where voxels go that cannot stay in their file, and what to say when they do not fit. */
#pragma once

#include "formats/format.h"

/* Makes room for the voxels, whose shape is set: in memory if the budget allows, or else in a
 * spill file if the volume may have one. Whoever fills them calls buffer_page_out on the way. */
vxm_status budget_allocate(const read_request *request, stored_volume *stored);

/* Adds to the outcome of a whole read: the remedy for a refusal, or a note for a team. */
vxm_status budget_explain(const read_request *request, const stored_volume *stored,
                          vxm_status status);
