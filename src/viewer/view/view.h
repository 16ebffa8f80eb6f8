/* The 3D view, and what floats over it. */
#pragma once

#include "viewer/viewer.h"

/* Also gives the scene the size of `box`. */
void view_draw(viewer *app, rect box);

/* Each of these draws itself into the view's `area`, and returns true if it took the pointer. */
bool marker_draw(viewer *app, const ui_area *area, const lens *seen);
bool handles_draw(viewer *app, const ui_area *area, const lens *seen);

/* Adds a clipping plane through the middle, which cuts away the side nearest the camera. */
void add_clip_plane(viewer *app);
