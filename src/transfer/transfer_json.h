/* A transfer function as an object in a scene file. */
#pragma once

#include "base/json.h"

void transfer_to_json(const vxm_transfer *transfer, text_builder *text);
vxm_status transfer_from_json(json_object *object, vxm_transfer *transfer, vxm_report *report);
