#define LANES 16
#define PLACED 1
#include "cpu/tiles.h"

void march_layers_avx512(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
