/* A transfer function as the text of --tf: "auto", a file, or points inline. */
#pragma once

#include "base/text.h"

/* A failure leaves `transfer` as it was. */
vxm_status transfer_parse(const char *text, vxm_transfer *transfer, vxm_report *report);

/* Writes "auto" or inline points, which parse back to exactly the same function. */
void transfer_write(const vxm_transfer *transfer, text_builder *text);
