#include "volume/paging.h"

#include <string.h>

#include "base/numbers.h"
#include "volume/levels.h"

void volume_read_levels(const vxm_volume *volume, size_t first, size_t count, void *levels) {
    const size_t size = vxm_type_size(volume->level_type);
    if (!volume->paged) {
        memcpy(levels, volume->levels.bytes + first * size, count * size);
        return;
    }
    for (size_t done = 0; done < count; done += RUN_VOXELS) {
        const size_t run = min_size(RUN_VOXELS, count - done);
        run_scratch scratch;
        convert_to_levels(&volume->conversion,
                          native_run(&volume->levels, volume->info.type, volume->swapped,
                                     first + done, run, &scratch),
                          (uint8_t *)levels + done * size, run);
    }
}

void volume_read_numbers(const vxm_volume *volume, size_t first, size_t count, double *levels) {
    float bytes[RUN_VOXELS]; /* room for levels of any type */
    volume_read_levels(volume, first, count, bytes);
    voxels_to_doubles(bytes, volume->level_type, 0, count, levels);
}

void volume_release(const vxm_volume *volume, size_t first, size_t count) {
    const size_t size = vxm_type_size(volume->info.type);
    if (volume->paged)
        buffer_page_out(&volume->levels, first * size, count * size);
}

static uintptr_t stretch_of(const vxm_volume *volume, size_t index) {
    return ((uintptr_t)volume->levels.bytes + index * vxm_type_size(volume->info.type)) /
           BUFFER_FAULT_REACH;
}

/* Scattered reads would soon hold the whole file, and releasing after each one is slow. So a few
 * stretches of it stay, and the oldest gives way. */
static void keep_recent(const vxm_volume *volume, size_t index) {
    struct recent_voxels *recent = volume->recent;
    for (int i = 0; i < RECENT_VOXELS; i++)
        if (stretch_of(volume, recent->indices[i]) == stretch_of(volume, index))
            return;
    const size_t oldest = recent->turn++ % RECENT_VOXELS;
    volume_release(volume, atomic_exchange(&recent->indices[oldest], index), 1);
}

double vxm_volume_value(const vxm_volume *volume, int x, int y, int z) {
    const int *dims = volume->info.dims;
    if (x < 0 || y < 0 || z < 0 || x >= dims[0] || y >= dims[1] || z >= dims[2])
        return NAN;
    const size_t index = ((size_t)z * (size_t)dims[1] + (size_t)y) * (size_t)dims[0] + (size_t)x;
    double level;
    volume_read_numbers(volume, index, 1, &level);
    if (volume->paged)
        keep_recent(volume, index);
    return volume->slope * level + volume->intercept;
}

bool vxm_volume_is_paged(const vxm_volume *volume) {
    return volume->paged;
}
