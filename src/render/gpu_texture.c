#include "render/gpu_texture.h"

#include "base/numbers.h"
#include "cuda/launch.h"

typedef struct {
    int lowest, factor;
} stretch;

/* A texture unit rounds what it filters to 16 bits. So 16-bit voxels that use only a few levels
 * would show as terraces, unless they are spread over all of them. */
static stretch stretch_of(const vxm_volume *volume) {
    if (volume->level_type != VXM_UINT16)
        return (stretch){0, 1};
    const double a = volume_level_of(volume, volume->info.min),
                 b = volume_level_of(volume, volume->info.max);
    const int factor = UINT16_MAX / max_int(1, (int)lround(fabs(b - a)));
    return (stretch){factor > 1 ? (int)lround(fmin(a, b)) : 0, factor};
}

fetch_scale gpu_fetch_scale(const vxm_volume *volume) {
    const stretch by = stretch_of(volume);
    const vxm_type type = volume->level_type;
    return (fetch_scale){by.lowest, by.factor / (type == VXM_UINT8    ? 255.0
                                                 : type == VXM_UINT16 ? 65535
                                                                      : 1)};
}

vxm_status gpu_texture_create(gpu_texture *texture, const vxm_volume *volume, const int size[3],
                              vxm_report *report) {
    *texture = (gpu_texture){.size = {size[0], size[1], size[2]}};
    const bool floats = volume->level_type == VXM_FLOAT32,
               stretched = stretch_of(volume).factor > 1;
    const struct cudaChannelFormatDesc channel = {.x = 8 * (int)vxm_type_size(volume->level_type),
                                                  .f = floats ? cudaChannelFormatKindFloat
                                                              : cudaChannelFormatKindUnsigned};
    const struct cudaExtent extent = {(size_t)size[0], (size_t)size[1], (size_t)size[2]};
    TRY_CUDA(cudaMalloc3DArray(&texture->array, &channel, extent,
                               stretched ? cudaArraySurfaceLoadStore : cudaArrayDefault));

    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res.array.array = texture->array};
    struct cudaTextureDesc sampler = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModeLinear,
        .readMode = floats ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
    };
    TRY_CUDA(cudaCreateTextureObject(&texture->linear, &resource, &sampler, NULL));
    sampler.filterMode = cudaFilterModePoint;
    TRY_CUDA(cudaCreateTextureObject(&texture->nearest, &resource, &sampler, NULL));
    if (stretched)
        TRY_CUDA(cudaCreateSurfaceObject(&texture->surface, &resource));
    return VXM_OK;
}

void gpu_texture_free(gpu_texture *texture) {
    if (texture->surface)
        gpu_forgive(cudaDestroySurfaceObject(texture->surface));
    if (texture->linear)
        gpu_forgive(cudaDestroyTextureObject(texture->linear));
    if (texture->nearest)
        gpu_forgive(cudaDestroyTextureObject(texture->nearest));
    if (texture->array)
        gpu_forgive(cudaFreeArray(texture->array));
    *texture = (gpu_texture){0};
}

vxm_status gpu_texture_copy(gpu_texture *texture, const vxm_volume *volume, const void *levels,
                            const int source_size[2], int first, int slices, cudaStream_t stream,
                            vxm_report *report) {
    const size_t width = (size_t)texture->size[0], height = (size_t)texture->size[1];
    const struct cudaMemcpy3DParms copy = {
        .srcPtr = {(void *)levels, source_size[0] * vxm_type_size(volume->level_type),
                   source_size[0], source_size[1]},
        .dstArray = texture->array,
        .dstPos = {0, 0, (size_t)first},
        .extent = {width, height, (size_t)slices},
        .kind = cudaMemcpyHostToDevice,
    };
    TRY_CUDA(cudaMemcpy3DAsync(&copy, stream));
    return VXM_OK;
}

typedef struct {
    const gpu_texture *texture;
    stretch by;
} stretch_job;

static cudaError_t stretch_slices(const void *context, int first, int *count, cudaStream_t stream) {
    const stretch_job *job = context;
    return launch_stretch(job->texture->surface, job->texture->size, job->by.lowest, job->by.factor,
                          first, *count, stream);
}

vxm_status gpu_texture_finish(gpu_texture *texture, const vxm_volume *volume,
                              const gpu_watchdog *watchdog, cudaStream_t stream,
                              vxm_report *report) {
    const stretch_job job = {texture, stretch_of(volume)};
    const int *size = texture->size;
    const divisible_work work = {
        stretch_slices, &job, "uploading", size[2], (double)size[0] * size[1], 2};
    return job.by.factor > 1 ? watchdog_launch(watchdog, &work, stream, report) : VXM_OK;
}
