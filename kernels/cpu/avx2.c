#define LANES 8
#include "cpu/tiles.h"

void march_tile_avx2(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
