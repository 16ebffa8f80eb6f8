/* The GPU backend: everything stays on the device, and all rendering is queued on one stream. */
#pragma once

#include "render/gpu_upload.h"

typedef struct {
    backend base;
    bool caches_rays;
    int device;
    gpu_watchdog watchdog;
    cudaStream_t stream;
    gpu_uploader uploader;
    gpu_buffer table, showing_before, scratch, answers, partials, totals, pixels;
} gpu_backend;
