/* Frames from the kernel straight into an OpenGL buffer object. */
#include <stdlib.h>

#include "render/gpu_backend.h"
#include "render/renderer.h"
#include "scene/scene.h"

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

static vxm_status refine_into_mapped(vxm_renderer *renderer, const vxm_scene *scene, int first,
                                     int end, vxm_gl_buffer *shared, vxm_report *report) {
    void *pixels;
    size_t size;
    TRY_CUDA(cudaGraphicsResourceGetMappedPointer(&pixels, &size, shared->resource));
    if (size / 4 / (size_t)scene->size[0] < (size_t)scene->size[1])
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "an OpenGL buffer of %zu bytes cannot hold %dx%d pixels", size, scene->size[0],
                    scene->size[1]);
    return renderer_run(renderer, scene, first, end,
                        (film_target){.pixels = pixels, .on_device = true}, report);
}

vxm_status vxm_refine_gl(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                         vxm_gl_buffer *shared, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    if (vxm_renderer_backend(renderer) != VXM_BACKEND_GPU)
        return FAIL(report, VXM_ERROR_ARGUMENT, "only a GPU renderer writes to an OpenGL buffer");
    const gpu_backend *gpu = (const gpu_backend *)renderer->bricks.holder;
    vxm_scene resolved;
    TRY(scene_resolve(scene, renderer->volume, &resolved, report));
    TRY_CUDA(cudaSetDevice(gpu->device));
    TRY_CUDA(cudaGraphicsMapResources(1, &shared->resource, gpu->stream));
    const vxm_status status = refine_into_mapped(renderer, &resolved, first, end, shared, report);
    TRY_CUDA(cudaGraphicsUnmapResources(1, &shared->resource, gpu->stream));
    TRY_CUDA(cudaStreamSynchronize(gpu->stream));
    return status;
}
