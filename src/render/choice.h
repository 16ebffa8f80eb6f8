/* Which backend renders. */
#pragma once

#include "render/backend.h"

vxm_status create_chosen_backend(const vxm_volume *volume, const vxm_renderer_options *options,
                                 backend **created, vxm_report *report);
