/* The marcher on the CPU: one entry point for each instruction set. */
#pragma once

#include "frame.h"

enum { TILE_WIDTH = 32, TILE_HEIGHT = 16 };

/* Renders the tile whose top left pixel is given. */
typedef void tile_marcher(const march_frame *frame, int left, int top);

tile_marcher march_tile_scalar, march_tile_portable, march_tile_avx2, march_tile_avx512;

bool any_pixel_sees_brick(const march_frame *frame, const brick_query *query);
