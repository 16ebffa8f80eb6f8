/* What is drawn in the world, over the picture: the crop box and the clipping planes, with knobs to
 * drag. */
#pragma once

#include "viewer/viewer.h"

/* From the world to the window. */
typedef struct {
    vxm_camera camera;
    rect box; /* that shows the picture */
} lens;

/* The part of a line that is before the eye, if any. */
bool lens_project_line(const lens *self, vec3 from, vec3 to, point seen[2]);

/* Draws into the view's `area`. Returns whether it took the pointer. */
bool handles_draw(viewer *app, const ui_area *area, const lens *seen);

/* Adds a clipping plane through the middle, which cuts away the side nearest the camera. */
void add_clip_plane(viewer *app);
