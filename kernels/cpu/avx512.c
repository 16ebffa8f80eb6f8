#define LANES 16
#include "cpu/tile_body.h"

void march_tile_avx512(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
