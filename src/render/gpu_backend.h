/* The GPU backend: everything stays on the device, and is queued on one stream. */
#pragma once

#include "render/gpu_texture.h"

typedef struct {
    backend base;
    const vxm_volume *volume;
    bool caches_rays;
    int device;
    cudaStream_t stream;
    gpu_texture texture;
    gpu_buffer table, showing_before, ranges, scratch, skip_map, present, totals, pixels;
} gpu_backend;
