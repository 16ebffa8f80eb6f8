/* What the keys do. */
#pragma once

#include "viewer/viewer.h"

void shortcuts_apply(viewer *app);
