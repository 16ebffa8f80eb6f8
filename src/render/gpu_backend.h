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
    gpu_buffer table, showing_before, ranges, scratch, skip_map, present, pixels;
} gpu_backend;

/* Queues a frame whose pixels go to `device_pixels`. */
vxm_status gpu_march_into(gpu_backend *gpu, march_frame *frame, uint32_t *device_pixels,
                          vxm_report *report);
