/* Saving the view as a PNG or as a scene file. */
#pragma once

#include "viewer/state/viewer.h"

/* While this runs, it has the renderer to itself. */
extern const task_kind SAVING;

/* A name after the volume's, in the current folder, that no file has yet. */
void unused_name(const viewer *app, const char *ending, char name[PATH_MAX]);

/* Saves a scene file if `path` ends with .json, and a PNG otherwise. */
void save_view(viewer *app, const char *path, bool may_replace);
