/* The transfer function's colours, as a bar with a knob for each point. */
#pragma once

#include "viewer/ui/ui.h"
#include "voxmarch.h"

/* The colours of `transfer` over its span. */
void draw_colors(const vxm_transfer *transfer, rect box);

/* A bar of colour points to add, drag, delete and recolour. Returns whether any changed. */
bool palette_edit(vxm_transfer *transfer, double width);
