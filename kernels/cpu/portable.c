#define LANES 4
#include "cpu/tiles.h"

void march_tile_portable(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
