#define LANES 1
#define PLACED 0
#include "cpu/tiles.h"

void march_tile_scalar(const march_frame *frame, int left, int top) {
    (frame->style.placed ? march_layers_scalar : march_tile)(frame, left, top);
}

bool any_pixel_sees_brick(const march_frame *frame, const brick_query *query) {
    for (int y = query->covered[1]; y < query->covered[3]; y++)
        for (int x = query->covered[0]; x < query->covered[2]; x++)
            if (sees_brick(frame, query, (pixel_group){x, y}))
                return true;
    return false;
}
