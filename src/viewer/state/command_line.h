/* The command that renders the view with no display. */
#pragma once

#include "viewer/state/viewer.h"

void copy_command_line(viewer *app);
