#define LANES 1
#include "cpu/tile_body.h"

void march_tile_scalar(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
