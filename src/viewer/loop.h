/* Takes input, lays out the window and draws it, and sleeps while there is nothing to do. */
#pragma once

#include "viewer/viewer.h"

/* Until the window is closed or the program is interrupted. */
void loop_run(viewer *app);
