#define LANES 4
#define PLACED 0
#include "cpu/tiles.h"

void march_tile_portable(const march_frame *frame, int left, int top) {
    (frame->style.placed ? march_layers_portable : march_tile)(frame, left, top);
}
