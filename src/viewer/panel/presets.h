/* The list of built-in transfer functions. */
#pragma once

#include "viewer/state/viewer.h"

/* A button that unfolds the built-in transfer functions. */
void presets_draw(viewer *app, double width);
