/* The transfer function over its histogram, its presets, the window that it is stretched over, and
 * the opacity by gradient. */
#pragma once

#include "viewer/viewer.h"

void transfer_editor_draw(viewer *app);
void gradient_editor_draw(viewer *app);
