/* The transfer function over its histogram, the window that it is stretched over, and the opacity
 * by gradient. */
#pragma once

#include "viewer/state/viewer.h"

void editor_draw(viewer *app);
void gradient_editor_draw(viewer *app);
