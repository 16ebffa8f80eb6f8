/* Where the view, the panels and the dialogs go. */
#pragma once

#include "viewer/state/viewer.h"

/* Lays out the window, and acts on what the user does in it. Returns whether that called for a new
 * picture. */
bool layout_draw(viewer *app);
