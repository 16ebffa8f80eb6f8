/* A stand-in for a GPU that drives a display; faulty_cuda.c has it. */
#pragma once

#include <stdbool.h>

typedef struct {
    int count;
    double longest; /* seconds */
} launch_record;

/* Sets whether the GPU claims a watchdog. Unless `record` is NULL, each launch is timed into it. */
void pretend_display(bool display, launch_record *record);
