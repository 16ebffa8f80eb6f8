/* A signal to stop wakes the window's thread, so that it can end its work in good order. */
#pragma once

#include "voxmarch.h"

/* Comes after signals_catch and window_connect, and before any other thread starts. */
vxm_status interruption_watch(vxm_report *report);
void interruption_stop_watching(void);

bool interruption_came(void);
