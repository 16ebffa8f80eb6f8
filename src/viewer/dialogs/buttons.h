/* The buttons that end a dialog. */
#pragma once

#include "viewer/state/viewer.h"

/* Cancel, which closes the dialog, and a button to go on. Returns whether that was pressed. */
bool dialog_buttons(viewer *app, const char *go_on);
