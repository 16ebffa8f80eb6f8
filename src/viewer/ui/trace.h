/* With VOXMARCH_TRACE=FILE, each frame on the screen adds a line of JSON to FILE: its timings, and
 * where its controls are. The tests and the benchmark read it. Without, these do nothing. */
#pragma once

#include "viewer/ui/ui.h"

void trace_open(void);
void trace_close(void);
bool trace_is_on(void);

void trace_number(const char *name, double value);
void trace_text(const char *name, const char *text);

/* `number` tells apart several of one name, or is -1. */
void trace_place(const char *name, int number, rect box);

void trace_end_frame(void);
