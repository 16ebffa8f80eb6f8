#include "volume/paging.h"

#include <string.h>

#include "base/numbers.h"
#include "volume/levels.h"

const void *native_run(const buffer *voxels, vxm_type type, bool swapped, size_t first,
                       size_t count, run_scratch *scratch) {
    const size_t size = vxm_type_size(type);
    const uint8_t *stored = voxels->bytes + first * size;
    if (!swapped && (uintptr_t)stored % size == 0)
        return stored;
    memcpy(scratch, stored, count * size);
    if (swapped)
        swap_bytes(&size, scratch, scratch, count);
    return scratch;
}

void volume_read_levels(const vxm_volume *volume, size_t first, size_t count, void *levels) {
    const size_t size = vxm_type_size(volume->level_type);
    if (!volume->paged) {
        memcpy(levels, volume->levels.bytes + first * size, count * size);
        return;
    }
    for (size_t done = 0; done < count; done += NATIVE_RUN_VOXELS) {
        const size_t run = min_size(NATIVE_RUN_VOXELS, count - done);
        run_scratch scratch;
        convert_to_levels(&volume->conversion,
                          native_run(&volume->levels, volume->info.type, volume->swapped,
                                     first + done, run, &scratch),
                          (uint8_t *)levels + done * size, run);
    }
}

void volume_release(const vxm_volume *volume, size_t first, size_t count) {
    const size_t size = vxm_type_size(volume->info.type);
    if (volume->paged)
        buffer_page_out(&volume->levels, first * size, count * size);
}
