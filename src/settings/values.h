/* The kinds of value that a setting can have. A `field` is the setting's part of its struct. */
#pragma once

#include "base/report.h"

/* Any kind but a transfer function, which may set more than its field. */
vxm_status value_parse(const vxm_setting *setting, void *field, const char *text,
                       vxm_report *report);

void value_write(const vxm_setting *setting, const void *field, text_builder *text);

/* Fails unless the value is within the setting's limits. */
vxm_status value_check(const vxm_setting *setting, const void *field, vxm_report *report);
