#include "render/gpu_backend.h"

#include <stdlib.h>

#include "cuda/launch.h"
#include "volume/volume.h"

static vxm_status create(const vxm_volume *volume, const vxm_renderer_options *options,
                         backend **created, vxm_report *report) {
    gpu_backend *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return FAIL_OUT_OF_MEMORY(report);
    *created = &gpu->base;
    gpu->base.does = &GPU_BACKEND;
    gpu->volume = volume;
    gpu->caches_rays = options->ray_cache && !options->plain;
    TRY(gpu_probe(options, gpu->base.device, report));
    TRY_CUDA(cudaGetDevice(&gpu->device));
    TRY_CUDA(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    TRY(gpu_texture_upload(&gpu->texture, volume, gpu->stream, report));
    gpu->base.fetch = gpu->texture.fetch;
    return VXM_OK;
}

static void destroy(backend *self) {
    gpu_backend *gpu = (gpu_backend *)self;
    if (gpu->stream) {
        gpu_forgive(cudaSetDevice(gpu->device));
        gpu_forgive(cudaStreamSynchronize(gpu->stream));
        gpu_forgive(cudaStreamDestroy(gpu->stream));
    }
    gpu_texture_free(&gpu->texture);
    gpu_buffer *const buffers[] = {&gpu->table,   &gpu->showing_before, &gpu->ranges,
                                   &gpu->scratch, &gpu->skip_map,       &gpu->present,
                                   &gpu->totals,  &gpu->pixels,         NULL};
    for (gpu_buffer *const *block = buffers; *block; block++)
        gpu_buffer_free(*block);
    free(gpu);
}

/* CUDA has read ordinary host memory by the time the call returns. */
static vxm_status upload(gpu_backend *gpu, gpu_buffer *block, const void *bytes, size_t size,
                         vxm_report *report) {
    TRY(gpu_buffer_reserve(block, size, report));
    TRY_CUDA(cudaMemcpyAsync(block->bytes, bytes, size, cudaMemcpyHostToDevice, gpu->stream));
    return VXM_OK;
}

static vxm_status wait(backend *self, vxm_report *report) {
    TRY_CUDA(cudaStreamSynchronize(((gpu_backend *)self)->stream));
    return VXM_OK;
}

static vxm_status download(gpu_backend *gpu, const gpu_buffer *block, void *bytes, size_t size,
                           vxm_report *report) {
    TRY_CUDA(cudaMemcpyAsync(bytes, block->bytes, size, cudaMemcpyDeviceToHost, gpu->stream));
    return wait(&gpu->base, report);
}

static vxm_status set_table(backend *self, const march_table *table, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    TRY_CUDA(cudaSetDevice(gpu->device));
    return upload(gpu, &gpu->table, table->entries,
                  (size_t)table->entry_count * sizeof *table->entries, report);
}

static vxm_status measure_cells(backend *self, cell_grid grid, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    TRY(gpu_buffer_reserve(&gpu->ranges, (size_t)grid.count * sizeof(cell_range), report));
    TRY_CUDA(launch_measure_cells(gpu->texture.nearest, gpu->volume->info.dims, grid,
                                  gpu->ranges.bytes, gpu->stream));
    return VXM_OK;
}

static vxm_status map_cells(backend *self, cell_grid grid, const cell_test *test, cell_box *present,
                            vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    *present = cell_box_of_none();
    TRY(upload(gpu, &gpu->present, present, sizeof *present, report));
    TRY(upload(gpu, &gpu->showing_before, test->showing_before,
               (size_t)(test->table.intervals + 2) * sizeof *test->showing_before, report));
    TRY(gpu_buffer_reserve(&gpu->scratch, (size_t)grid.count * SKIP_SCRATCH_PER_CELL, report));
    TRY(gpu_buffer_reserve(&gpu->skip_map, skip_map_bytes(grid, test->style.mode), report));
    const cell_test on_device = {test->style, test->table, gpu->showing_before.bytes};
    TRY_CUDA(launch_build_skip_map(&on_device, grid, gpu->ranges.bytes, gpu->scratch.bytes,
                                   gpu->skip_map.bytes, gpu->present.bytes, gpu->stream));
    return download(gpu, &gpu->present, present, sizeof *present, report);
}

static vxm_status march(backend *self, march_frame *frame, film_target target, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    const size_t pixels = (size_t)frame->view.width * (size_t)frame->view.height;
    TRY(report_progress(report, "rendering", 0));
    TRY_CUDA(cudaSetDevice(gpu->device));
    TRY(gpu_buffer_reserve(&gpu->pixels, pixels * sizeof(uint32_t), report));
    if (target.sums_passes)
        TRY(gpu_buffer_reserve(&gpu->totals, pixels * sizeof(stored_color), report));
    frame->film.pixels = target.on_device ? target.pixels : gpu->pixels.bytes;
    frame->film.totals = target.sums_passes ? gpu->totals.bytes : NULL;
    frame->volume.texture =
        frame->style.filter == FILTER_NEAREST ? gpu->texture.nearest : gpu->texture.linear;
    frame->table.entries = gpu->table.bytes;
    frame->skip.entries = gpu->skip_map.bytes;
    TRY_CUDA(launch_march(frame, gpu->caches_rays, gpu->stream));
    if (target.pixels && !target.on_device)
        TRY(download(gpu, &gpu->pixels, target.pixels, pixels * sizeof(uint32_t), report));
    return VXM_OK;
}

const backend_interface GPU_BACKEND = {
    .kind = VXM_BACKEND_GPU,
    .smallest_cell = {2, 2},
    .most_cells = {2500000, 2500000},
    .probe = gpu_probe,
    .create = create,
    .destroy = destroy,
    .set_table = set_table,
    .measure_cells = measure_cells,
    .map_cells = map_cells,
    .march = march,
    .wait = wait,
};
