/* The built-in transfer functions, whose points are in assets/presets. */
#pragma once

/* A preset's inline text, or NULL if there is none of that name. */
const char *preset_points(const char *name);
