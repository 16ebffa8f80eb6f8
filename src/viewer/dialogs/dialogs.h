/* The dialogs. The viewer's `dialog` says which one is up. */
#pragma once

#include "viewer/state/viewer.h"

void dialogs_draw(viewer *app);
void dialogs_free(void);
