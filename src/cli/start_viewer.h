/* The viewer is a program of its own, so that headless use needs no OpenGL or X library. */
#pragma once

#include "voxmarch.h"

/* Becomes the viewer, with the same command line. Returns only if it cannot. */
vxm_status start_viewer(char **words, vxm_report *report);
