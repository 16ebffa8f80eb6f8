/* The crop box and the clipping planes, drawn over the view with knobs to drag. */
#pragma once

#include "viewer/state/viewer.h"

/* Draws into the view's `area`. Returns whether it took the pointer. */
bool handles_draw(viewer *app, const ui_area *area, const lens *seen);

/* Adds a clipping plane through the middle, which cuts away the side nearest the camera. */
void add_clip_plane(viewer *app);
