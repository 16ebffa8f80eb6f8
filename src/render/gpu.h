/* The GPU backend: everything stays on the device, and all rendering is queued on one stream. */
#pragma once

#include <pthread.h>

#include "cuda/launch.h"
#include "render/backend.h"

/* ---- The device: finding it, its errors and its memory --------------------------------------- */

/* Returns from the calling function, whose report is named `report`, unless `call` succeeds. */
#define TRY_CUDA(call) TRY(gpu_check(call, #call, report))

vxm_status gpu_check(cudaError_t error, const char *call, vxm_report *report);

/* Fails in a process that was forked after CUDA started, where a call to it may hang. */
vxm_status gpu_check_process(vxm_report *report);

/* For clean-up, which can do nothing about a failure but keep it from a later call. */
void gpu_forgive(cudaError_t error);

/* Makes the device that `options` ask for current, and starts it, or says why it cannot be used. */
vxm_status gpu_probe(const vxm_renderer_options *options, char name[DEVICE_NAME_SIZE],
                     vxm_report *report);

/* The number of a GPU backend's device, and the stream that it renders on. */
int gpu_device_of(const backend *self);
cudaStream_t gpu_stream_of(const backend *self);

typedef struct {
    void *bytes;
    size_t size;
} gpu_buffer;

/* Keeps a block that is large enough. */
vxm_status gpu_buffer_reserve(gpu_buffer *block, size_t size, vxm_report *report);
void gpu_buffer_free(gpu_buffer *block);

/* ---- The display's watchdog ------------------------------------------------------------------ */

/* A card that drives a display ends any kernel that runs for two seconds or so. */
typedef struct {
    int is_watched, multiprocessors;
} gpu_watchdog;

vxm_status watchdog_find(gpu_watchdog *watchdog, int device, vxm_report *report);

/* Launches the items from `first` on. It may take fewer than `*count`, and then says so. */
typedef cudaError_t part_launcher(const void *job, int first, int *count, cudaStream_t stream);

typedef struct {
    part_launcher *launch;
    const void *job;
    const char *stage;
    int items;
    double threads, fetches; /* for each item, and the most texture fetches for each thread */
} divisible_work;

/* How many times over one thread may do work of so many fetches; at least once. */
int watchdog_repeats(const gpu_watchdog *watchdog, double fetches);

/* Without a watchdog, this is one launch and no wait. */
vxm_status watchdog_launch(const gpu_watchdog *watchdog, const divisible_work *work,
                           cudaStream_t stream, vxm_report *report);

/* ---- Voxels ---------------------------------------------------------------------------------- */

/* A box of a volume's levels. */
typedef struct {
    int size[3];
    cudaArray_t array;
    cudaTextureObject_t linear, nearest;
    cudaSurfaceObject_t surface; /* for 16-bit levels, which may be stretched */
} gpu_texture;

fetch_scale gpu_fetch_scale(const vxm_volume *volume);

/* Free it even after a failure. */
vxm_status gpu_texture_create(gpu_texture *texture, const vxm_volume *volume, const int size[3],
                              vxm_report *report);
void gpu_texture_free(gpu_texture *texture);

/* Queues what must follow an upload. */
vxm_status gpu_texture_finish(gpu_texture *texture, const vxm_volume *volume,
                              const gpu_watchdog *watchdog, cudaStream_t stream,
                              vxm_report *report);

typedef struct {
    const vxm_volume *volume;
    int slab;          /* the slices that are pinned as one; no copy may span two slabs */
    atomic_int slices; /* that are pinned so far, from the first */
    atomic_bool stops;
    _Atomic double last_upload; /* by seconds_now */
    int device;
    pthread_t thread;
} gpu_pinning;

/* Returns at once. If it returns true, end it before the volume goes. */
bool pinning_start(gpu_pinning *pinning, const vxm_volume *volume);
void pinning_end(gpu_pinning *pinning);

/* If no volume of the process is pinned, returns true, and none will be until pinning_allow. */
bool pinning_hold_off(void);
void pinning_allow(void);

enum { STAGING_PIECES = 3 };

/* It has a stream of its own, so that copies overlap with rendering. */
typedef struct {
    cudaStream_t stream;
    /* Pinned memory. The CPU's threads fill one piece while the others cross the bus. */
    uint8_t *staging;
    size_t piece_size;
    cudaEvent_t sent[STAGING_PIECES];
    unsigned pieces_sent;
    bool may_pin_volume; /* or any memory for small ones; only many pictures repay it */
    double bytes_sent;
    const vxm_volume *pinned; /* or being pinned */
    gpu_pinning pinning;
} gpu_uploader;

/* Free it even after a failure. */
vxm_status gpu_uploader_create(gpu_uploader *uploader, vxm_report *report);
void gpu_uploader_free(gpu_uploader *uploader);

void gpu_uploader_unpin(gpu_uploader *uploader);

/* Queues the copies of a box. */
vxm_status gpu_upload(gpu_uploader *uploader, const backend *device, const vxm_volume *volume,
                      voxel_box box, gpu_texture *texture, vxm_report *report);
