/* Puts a rendered frame on the window. */
#pragma once

#include "viewer/work/painter.h"

/* What it makes lives as long as the window's context. */
vxm_status screen_start(vxm_report *report);

void screen_clear(color fill);

/* `viewport` is x, y, width and height, as glViewport takes them. */
void screen_show(const frame *shown, const int viewport[4]);
