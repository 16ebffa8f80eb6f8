/* Brings voxels to the GPU on a stream of their own, so that copies overlap with rendering. */
#pragma once

#include "render/gpu_texture.h"

enum { STAGING_PIECES = 3 };

typedef struct {
    cudaStream_t stream;
    /* Pinned memory. The CPU's threads fill one piece while the others cross the bus. */
    uint8_t *staging;
    size_t piece_size;
    cudaEvent_t sent[STAGING_PIECES];
    unsigned pieces_sent;
    bool may_pin_volume; /* it takes seconds, which only many pictures repay */
    void *pinned_volume;
} gpu_uploader;

/* Free it even after a failure. */
vxm_status gpu_uploader_create(gpu_uploader *uploader, vxm_report *report);
void gpu_uploader_free(gpu_uploader *uploader);

/* Queues the copies of a box of the holder's volume. */
vxm_status gpu_upload(gpu_uploader *uploader, const backend *holder, voxel_box box,
                      gpu_texture *texture, vxm_report *report);
