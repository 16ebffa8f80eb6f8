/* Colours as text. */
#pragma once

#include "base/report.h"

/* Reads #rrggbb, #rrggbbaa, a name, or R/G/B or R/G/B/A from 0 to 1, and moves `*cursor` on. */
bool color_read(const char **cursor, double rgba[4]);

/* Writes text that color_read takes back exactly. */
void color_write(const double rgba[4], text_builder *text);
