/* Label maps: their ids, and the dense levels that stand for them. */
#include "volume/volume.h"

struct label_slot {
    int64_t id; /* 0 if the slot is free */
    uint32_t level;
};

/* The slot that holds `id`, or else the free one where it belongs. */
static struct label_slot *find_slot(const label_ids *labels, int64_t id) {
    const size_t last = ((size_t)1 << labels->slot_bits) - 1;
    size_t slot = (uint64_t)id * 0x9e3779b97f4a7c15 >> (64 - labels->slot_bits);
    while (labels->slots[slot].id != id && labels->slots[slot].id != 0)
        slot = (slot + 1) & last;
    return &labels->slots[slot];
}

size_t volume_label_index(const vxm_volume *volume, double id) {
    return volume->labels && fabs(id) < 0x1p63 ? find_slot(volume->labels, (int64_t)id)->level : 0;
}
