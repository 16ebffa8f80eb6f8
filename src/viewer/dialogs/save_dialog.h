/* Naming and sizing a picture or a scene file. */
#pragma once

#include "viewer/state/viewer.h"

void save_dialog_show(viewer *app, bool as_scene);
void save_dialog_draw(viewer *app);
