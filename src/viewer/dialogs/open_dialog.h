/* Choosing a file, or a folder of slices. */
#pragma once

#include "viewer/state/viewer.h"

void open_dialog_show(viewer *app);
void open_dialog_draw(viewer *app);
void open_dialog_free(void);
