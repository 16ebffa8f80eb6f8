/* The cells that a frame leaps over, and the pixels that it need not march at all. */
#pragma once

#include "render/frame_source.h"

/* The finest grid with cells of `smallest` voxels or more, and at most `most` cells. */
cell_grid choose_cell_grid(const int dims[3], march_style style, int smallest, int most);

/* Turns skipping on. */
void describe_skip_map(cell_grid grid, cell_box present, march_frame *frame);

/* Narrows the view's covered pixels to those that look at a box, in the volume's texels. */
void narrow_coverage(const frame_source *source, const float low[3], const float high[3],
                     march_view *view);
