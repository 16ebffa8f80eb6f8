/* The mouse and the keys, at a glance. */
#pragma once

#include "viewer/state/viewer.h"

void help_dialog_draw(viewer *app);
