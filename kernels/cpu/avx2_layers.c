#define LANES 8
#define PLACED 1
#include "cpu/tiles.h"

void march_layers_avx2(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
