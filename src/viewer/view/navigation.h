/* Moving the camera. A shift is to the right and down, as a share of the view's height. */
#pragma once

#include "viewer/state/viewer.h"

/* The camera of the scene as it is now, for a picture that fills `box`. */
lens lens_of(const viewer *app, rect box);

/* The volume turns with the pointer. */
void orbit(viewer *app, point degrees);
void pan(viewer *app, point shift);

/* What is `shift` from the middle of the view stays where it is. */
void zoom(viewer *app, double factor, point shift);

/* Forward, by a share of the box's radius. */
void fly(viewer *app, double distance);

void look_at(viewer *app, vector target);

/* From one end of a world axis. */
void look_from(viewer *app, int axis, bool positive);

void reset_camera(viewer *app);
