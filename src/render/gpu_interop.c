/* Frames from the kernel straight into an OpenGL buffer object. */
#include <stdlib.h>

#include "render/gpu.h"
#include "render/renderer.h"

/* As in cuda_gl_interop.h, which would bring in OpenGL's headers for the sake of GLuint. */
enum { DEVICES_OF_ALL_FRAMES = 1 };
cudaError_t cudaGLGetDevices(unsigned *count, int *devices, unsigned capacity, int which);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer_object,
                                         unsigned flags);

struct vxm_gl_buffer {
    cudaGraphicsResource_t resource;
};

static vxm_status register_buffer(unsigned buffer_object, vxm_gl_buffer *shared,
                                  vxm_report *report) {
    TRY(gpu_check_process(report));
    unsigned count = 0;
    int drawing = -1, rendering = 0;
    cudaError_t error = cudaGLGetDevices(&count, &drawing, 1, DEVICES_OF_ALL_FRAMES);
    if (error == cudaSuccess)
        error = cudaGetDevice(&rendering);
    gpu_forgive(error);
    if (error != cudaSuccess || count == 0 || drawing != rendering)
        return FAIL(report, VXM_ERROR_UNAVAILABLE, "OpenGL is not on the GPU that renders");
    error = cudaGraphicsGLRegisterBuffer(&shared->resource, buffer_object,
                                         cudaGraphicsRegisterFlagsWriteDiscard);
    gpu_forgive(error);
    if (error != cudaSuccess)
        return FAIL(report, VXM_ERROR_UNAVAILABLE, "the GPU cannot share OpenGL's buffers (%s)",
                    cudaGetErrorString(error));
    return VXM_OK;
}

vxm_status vxm_gl_buffer_create(unsigned buffer_object, vxm_gl_buffer **shared,
                                vxm_report *report) {
    *shared = calloc(1, sizeof **shared);
    if (!*shared)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = register_buffer(buffer_object, *shared, report);
    if (status != VXM_OK) {
        free(*shared);
        *shared = NULL;
    }
    return status;
}

void vxm_gl_buffer_destroy(vxm_gl_buffer *shared) {
    if (shared && gpu_check_process(NULL) == VXM_OK)
        gpu_forgive(cudaGraphicsUnregisterResource(shared->resource));
    free(shared);
}

static vxm_status find_mapped_pixels(const vxm_gl_buffer *shared, const scene_view *view,
                                     void **pixels, vxm_report *report) {
    size_t size;
    TRY_CUDA(cudaGraphicsResourceGetMappedPointer(pixels, &size, shared->resource));
    if (size / 4 / (size_t)view->size[0] < (size_t)view->size[1])
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "an OpenGL buffer of %zu bytes cannot hold %dx%d pixels", size, view->size[0],
                    view->size[1]);
    return VXM_OK;
}

vxm_status renderer_refine_gl(vxm_renderer *renderer, picture wanted, int first, int end,
                              vxm_gl_buffer *shared, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    if (vxm_renderer_backend(renderer) != VXM_BACKEND_GPU)
        return FAIL(report, VXM_ERROR_ARGUMENT, "only a GPU renderer writes to an OpenGL buffer");
    cudaStream_t stream = gpu_stream_of(renderer->cache.device);
    TRY_CUDA(cudaSetDevice(gpu_device_of(renderer->cache.device)));
    TRY_CUDA(cudaGraphicsMapResources(1, &shared->resource, stream));
    void *pixels = NULL;
    vxm_status status = find_mapped_pixels(shared, wanted.view, &pixels, report);
    if (status == VXM_OK)
        status = renderer_run(renderer, wanted, first, end,
                              (film_target){.pixels = pixels, .on_device = true}, report);
    TRY_CUDA(cudaGraphicsUnmapResources(1, &shared->resource, stream));
    TRY_CUDA(cudaStreamSynchronize(stream));
    return status;
}
