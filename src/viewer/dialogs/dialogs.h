/* The dialogs. The viewer's `dialog` says which one is up. */
#pragma once

#include "viewer/state/viewer.h"

void open_dialog_show(viewer *app);
void save_dialog_show(viewer *app, bool as_scene);

void dialogs_draw(viewer *app);
void dialogs_free(void);
