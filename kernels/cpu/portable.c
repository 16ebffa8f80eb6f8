#define LANES 4
#include "cpu/tile_body.h"

void march_tile_portable(const march_frame *frame, int left, int top) {
    march_tile(frame, left, top);
}
