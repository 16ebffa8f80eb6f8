#include "render/gpu_texture.h"

#include "base/numbers.h"
#include "cuda/launch.h"
#include "volume/volume.h"

static vxm_status check_extent(const int dims[3], vxm_report *report) {
    static const enum cudaDeviceAttr limits[] = {
        cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth};
    int device, limit;
    TRY_CUDA(cudaGetDevice(&device));
    for (int axis = 0; axis < 3; axis++) {
        TRY_CUDA(cudaDeviceGetAttribute(&limit, limits[axis], device));
        if (dims[axis] > limit)
            return FAIL(report, VXM_ERROR_UNAVAILABLE,
                        "an axis of %d voxels is past the GPU's limit of %d; use --backend cpu",
                        dims[axis], limit);
    }
    return VXM_OK;
}

static vxm_status copy_levels(cudaArray_t array, const vxm_volume *volume, cudaStream_t stream,
                              vxm_report *report) {
    const int *dims = volume->info.dims;
    const size_t width = (size_t)dims[0], height = (size_t)dims[1], depth = (size_t)dims[2];
    const size_t row_bytes = width * vxm_type_size(volume->level_type);
    const size_t slab = divide_up(128 << 20, row_bytes * height);
    for (size_t z = 0; z < depth; z += slab) {
        TRY(report_progress(report, "uploading", (double)z / (double)depth));
        const struct cudaMemcpy3DParms copy = {
            .srcPtr = {volume->levels.bytes + z * height * row_bytes, row_bytes, width, height},
            .dstArray = array,
            .dstPos = {0, 0, z},
            .extent = {width, height, min_size(slab, depth - z)},
            .kind = cudaMemcpyHostToDevice,
        };
        TRY_CUDA(cudaMemcpy3DAsync(&copy, stream));
    }
    return VXM_OK;
}

/* A texture unit rounds what it filters to 16 bits. So 16-bit voxels that use only a few levels
 * would show as terraces, unless they are spread over all of them. */
static int stretch_factor(const vxm_volume *volume, int *lowest) {
    if (volume->level_type != VXM_UINT16)
        return 1;
    const double a = volume_level_of(volume, volume->info.min),
                 b = volume_level_of(volume, volume->info.max);
    const int factor = UINT16_MAX / max_int(1, (int)lround(fabs(b - a)));
    *lowest = factor > 1 ? (int)lround(fmin(a, b)) : 0;
    return factor;
}

static vxm_status stretch(const struct cudaResourceDesc *resource, const int dims[3], int lowest,
                          int factor, cudaStream_t stream, vxm_report *report) {
    cudaSurfaceObject_t surface;
    TRY_CUDA(cudaCreateSurfaceObject(&surface, resource));
    cudaError_t error = launch_stretch(surface, dims, lowest, factor, stream);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(stream);
    gpu_forgive(cudaDestroySurfaceObject(surface));
    return gpu_check(error, "launch_stretch", report);
}

vxm_status gpu_texture_upload(gpu_texture *texture, const vxm_volume *volume, cudaStream_t stream,
                              vxm_report *report) {
    const int *dims = volume->info.dims, bits = 8 * (int)vxm_type_size(volume->level_type);
    const bool floats = volume->level_type == VXM_FLOAT32;
    TRY(check_extent(dims, report));
    int lowest = 0;
    const int factor = stretch_factor(volume, &lowest);
    const struct cudaChannelFormatDesc channel = {
        .x = bits, .f = floats ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
    const struct cudaExtent extent = {(size_t)dims[0], (size_t)dims[1], (size_t)dims[2]};
    TRY_CUDA(cudaMalloc3DArray(&texture->array, &channel, extent,
                               factor > 1 ? cudaArraySurfaceLoadStore : cudaArrayDefault));
    TRY(copy_levels(texture->array, volume, stream, report));

    const struct cudaResourceDesc resource = {.resType = cudaResourceTypeArray,
                                              .res.array.array = texture->array};
    if (factor > 1)
        TRY(stretch(&resource, dims, lowest, factor, stream, report));
    struct cudaTextureDesc sampler = {
        .addressMode = {cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp},
        .filterMode = cudaFilterModeLinear,
        .readMode = floats ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
    };
    TRY_CUDA(cudaCreateTextureObject(&texture->linear, &resource, &sampler, NULL));
    sampler.filterMode = cudaFilterModePoint;
    TRY_CUDA(cudaCreateTextureObject(&texture->nearest, &resource, &sampler, NULL));
    texture->fetch = (fetch_scale){lowest, floats ? 1 : factor / (ldexp(1, bits) - 1)};
    return VXM_OK;
}

void gpu_texture_free(gpu_texture *texture) {
    if (texture->linear)
        gpu_forgive(cudaDestroyTextureObject(texture->linear));
    if (texture->nearest)
        gpu_forgive(cudaDestroyTextureObject(texture->nearest));
    if (texture->array)
        gpu_forgive(cudaFreeArray(texture->array));
    *texture = (gpu_texture){0};
}
