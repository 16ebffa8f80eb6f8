#define LANES 16
#include "cpu/tiles.h"

void march_tile_avx512(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
