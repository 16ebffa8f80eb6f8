/* The orientation marker: a ball for each end of each axis. A click on one looks from there. */
#pragma once

#include "viewer/state/viewer.h"

/* Draws into the view's `area`. Returns whether it took the pointer. */
bool marker_draw(viewer *app, const ui_area *area, const lens *seen);
