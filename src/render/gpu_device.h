/* The CUDA device: finding it, its errors and its memory. */
#pragma once

#include <cuda_runtime_api.h>

#include "base/report.h"
#include "render/backend.h"

/* Returns from the calling function, whose report is named `report`, unless `call` succeeds. */
#define TRY_CUDA(call) TRY(gpu_check(call, #call, report))

vxm_status gpu_check(cudaError_t error, const char *call, vxm_report *report);

/* Fails in a process that was forked after CUDA started, where a call to it may hang. */
vxm_status gpu_check_process(vxm_report *report);

/* For clean-up, which can do nothing about a failure but keep it from a later call. */
void gpu_forgive(cudaError_t error);

/* Makes the device that `options` ask for current, and starts it, or says why it cannot be used. */
vxm_status gpu_probe(const vxm_renderer_options *options, char device[DEVICE_NAME_SIZE],
                     vxm_report *report);

typedef struct {
    void *bytes;
    size_t size;
} gpu_buffer;

/* Keeps a block that is large enough. */
vxm_status gpu_buffer_reserve(gpu_buffer *block, size_t size, vxm_report *report);
void gpu_buffer_free(gpu_buffer *block);
