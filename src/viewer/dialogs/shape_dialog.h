/* Finding a raw file's shape: the likely ones to choose from, and a slice that shows the result. */
#pragma once

#include "viewer/state/viewer.h"

/* Takes up the viewer's `question`. */
void shape_dialog_draw(viewer *app);
void shape_dialog_free(void);
