/* A transfer function as inline text, such as 40:#aa3300:0,120:#ffeecc:0.8. */
#pragma once

#include "base/report.h"

/* Whether `text` starts as inline text does. */
bool transfer_is_inline(const char *text);

vxm_status transfer_read(const char *text, vxm_transfer *transfer, vxm_report *report);

/* Writes "auto" or inline text, which parses back to exactly the same function. */
void transfer_write(const vxm_transfer *transfer, text_builder *text);
