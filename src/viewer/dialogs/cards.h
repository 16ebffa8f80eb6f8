/* What floats over the view without blocking it: the banner, and the progress of slow work. */
#pragma once

#include "viewer/state/viewer.h"

void cards_draw(viewer *app, rect view);
