/* A box of a volume's levels as a 3D texture. */
#pragma once

#include "render/gpu_watchdog.h"

typedef struct {
    int size[3];
    cudaArray_t array;
    cudaTextureObject_t linear, nearest;
    cudaSurfaceObject_t surface; /* only if the levels are stretched */
} gpu_texture;

fetch_scale gpu_fetch_scale(const vxm_volume *volume);

/* Free it even after a failure. */
vxm_status gpu_texture_create(gpu_texture *texture, const vxm_volume *volume, const int size[3],
                              vxm_report *report);
void gpu_texture_free(gpu_texture *texture);

/* Queues a copy of `slices` whole slices, from the one numbered `first` on. `levels` points
 * into a block whose rows and slices have `source_size`. */
vxm_status gpu_texture_copy(gpu_texture *texture, const vxm_volume *volume, const void *levels,
                            const int source_size[2], int first, int slices, cudaStream_t stream,
                            vxm_report *report);

/* Queues what must follow the last copy. */
vxm_status gpu_texture_finish(gpu_texture *texture, const vxm_volume *volume,
                              const gpu_watchdog *watchdog, cudaStream_t stream,
                              vxm_report *report);
