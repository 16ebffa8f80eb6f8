/* Joins the partial images of a team's members by direct send: each member merges one strip. */
#pragma once

#include "render/backend.h"

/* Every member calls it. The first member's backend then holds the partials of the whole volume. */
vxm_status composite_across_team(backend *holder, const march_frame *frame, vxm_report *report);
