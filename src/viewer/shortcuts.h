/* What the keys do. */
#pragma once

#include "viewer/state/viewer.h"

void shortcuts_apply(viewer *app);
