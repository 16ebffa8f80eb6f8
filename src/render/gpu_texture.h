/* A volume's levels as a 3D texture. */
#pragma once

#include "render/gpu_device.h"

typedef struct {
    cudaArray_t array;
    cudaTextureObject_t linear, nearest;
    fetch_scale fetch;
} gpu_texture;

/* Free it even after a failure. */
vxm_status gpu_texture_upload(gpu_texture *texture, const vxm_volume *volume, cudaStream_t stream,
                              vxm_report *report);
void gpu_texture_free(gpu_texture *texture);
