/* Takes input and draws frames, and sleeps while there is nothing to do. */
#pragma once

#include "viewer/state/viewer.h"

/* Until the window is closed or the program is interrupted. */
void loop_run(viewer *app);
