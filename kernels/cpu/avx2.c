#define LANES 8
#define PLACED 0
#include "cpu/tiles.h"

void march_tile_avx2(const march_frame *frame, int left, int top) {
    (frame->style.placed ? march_layers_avx2 : march_tile)(frame, left, top);
}
