#include "render/gpu_upload.h"

#include <pthread.h>

#include "base/numbers.h"
#include "volume/boxes.h"

/* Pinning memory takes longer than sending this much without it. */
enum { WORTH_STAGING = 512 << 20 };

/* A renderer that shares a volume may pin or unpin it at any time, which would wreck a copy that is
 * under way. */
static pthread_mutex_t pinning = PTHREAD_MUTEX_INITIALIZER;

vxm_status gpu_uploader_create(gpu_uploader *uploader, vxm_report *report) {
    TRY_CUDA(cudaStreamCreateWithFlags(&uploader->stream, cudaStreamNonBlocking));
    for (int i = 0; i < STAGING_PIECES; i++)
        TRY_CUDA(cudaEventCreateWithFlags(&uploader->sent[i], cudaEventDisableTiming));
    return VXM_OK;
}

static void free_staging(gpu_uploader *uploader) {
    if (uploader->stream)
        gpu_forgive(cudaStreamSynchronize(uploader->stream));
    if (uploader->staging)
        gpu_forgive(cudaFreeHost(uploader->staging));
    uploader->staging = NULL;
    uploader->piece_size = 0;
}

void gpu_uploader_free(gpu_uploader *uploader) {
    free_staging(uploader);
    if (uploader->pinned_volume) {
        pthread_mutex_lock(&pinning);
        gpu_forgive(cudaHostUnregister(uploader->pinned_volume));
        pthread_mutex_unlock(&pinning);
    }
    for (int i = 0; i < STAGING_PIECES && uploader->sent[i]; i++)
        gpu_forgive(cudaEventDestroy(uploader->sent[i]));
    if (uploader->stream)
        gpu_forgive(cudaStreamDestroy(uploader->stream));
}

static vxm_status reserve_staging(gpu_uploader *uploader, size_t piece_size, vxm_report *report) {
    if (uploader->piece_size >= piece_size)
        return VXM_OK;
    free_staging(uploader);
    TRY_CUDA(cudaHostAlloc((void **)&uploader->staging, STAGING_PIECES * piece_size,
                           cudaHostAllocDefault));
    uploader->piece_size = piece_size;
    return VXM_OK;
}

static vxm_status send_staged(gpu_uploader *uploader, const backend *holder, voxel_box box,
                              gpu_texture *texture, vxm_report *report) {
    const vxm_volume *volume = holder->volume;
    const size_t bytes = box_bytes(volume, box.size), slice_bytes = bytes / box.size[2];
    const size_t piece_bytes = (size_t)clamp(volume->memory / 8, 1 << 16, 64 << 20);
    const int slices = (int)divide_up(box.size[2], divide_up(bytes, piece_bytes));
    TRY(reserve_staging(uploader, divide_up(slices * slice_bytes, 256) * 256, report));
    for (int z = 0; z < box.size[2]; z += slices) {
        TRY(report_progress(report, "uploading", (double)z / box.size[2]));
        const unsigned turn = uploader->pieces_sent++ % STAGING_PIECES;
        uint8_t *piece = uploader->staging + turn * uploader->piece_size;
        voxel_box part = box;
        part.first[2] += z;
        part.size[2] = min_int(slices, box.size[2] - z);
        TRY_CUDA(cudaEventSynchronize(uploader->sent[turn]));
        TRY(box_read(volume, part, piece, holder->threads, NULL));
        TRY(gpu_texture_copy(texture, volume, piece, box.size, z, part.size[2], uploader->stream,
                             report));
        TRY_CUDA(cudaEventRecord(uploader->sent[turn], uploader->stream));
    }
    return VXM_OK;
}

/* The GPU can then fetch bricks by itself, which is quicker than the CPU can stage them. Not every
 * system allows it. */
static void try_to_pin(gpu_uploader *uploader, const buffer *levels) {
    uploader->may_pin_volume = false;
    pthread_mutex_lock(&pinning);
    const cudaError_t error = cudaHostRegister(levels->bytes, levels->size,
                                               levels->backed_by_file ? cudaHostRegisterReadOnly
                                                                      : cudaHostRegisterDefault);
    pthread_mutex_unlock(&pinning);
    gpu_forgive(error);
    uploader->pinned_volume = error == cudaSuccess ? levels->bytes : NULL;
}

vxm_status gpu_upload(gpu_uploader *uploader, const backend *holder, voxel_box box,
                      gpu_texture *texture, vxm_report *report) {
    const vxm_volume *volume = holder->volume;
    const size_t bytes = volume->levels.size;
    if (uploader->may_pin_volume && !volume->paged && (double)bytes > holder->room)
        try_to_pin(uploader, &volume->levels);
    const bool small_and_whole = bytes < WORTH_STAGING && box_bytes(volume, box.size) == bytes;
    if (!uploader->pinned_volume && (!small_and_whole || volume->paged))
        return send_staged(uploader, holder, box, texture, report);
    pthread_mutex_lock(&pinning);
    vxm_status status = gpu_texture_copy(texture, volume, box_start(volume, box), volume->info.dims,
                                         0, box.size[2], uploader->stream, report);
    if (status == VXM_OK && !uploader->pinned_volume)
        status =
            gpu_check(cudaStreamSynchronize(uploader->stream), "cudaStreamSynchronize", report);
    pthread_mutex_unlock(&pinning);
    return status;
}
