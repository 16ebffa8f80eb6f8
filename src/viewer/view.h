/* The 3D view, and what floats over it. */
#pragma once

#include "viewer/viewer.h"

/* Also gives the scene the size of `box`. */
void view_draw(viewer *app, rect box);
