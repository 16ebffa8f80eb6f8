/* Clipping planes as a setting's value. */
#pragma once

#include "base/report.h"

/* "none", or planes of four numbers joined by slashes. A failure leaves `clip` as it was. */
vxm_status clip_parse(const char *text, vxm_clip_planes *clip, vxm_report *report);
void clip_write(const vxm_clip_planes *clip, text_builder *text);
vxm_status clip_check(const vxm_clip_planes *clip, vxm_report *report);
