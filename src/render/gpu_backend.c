#include <stdlib.h>
#include <string.h>

#include "render/gpu_copies.h"

typedef struct {
    backend base;
    bool caches_rays;
    int device;
    gpu_watchdog watchdog;
    cudaStream_t stream;
    gpu_uploader uploader;
    gpu_buffer tables[MAX_FIELDS], visible_before[MAX_FIELDS], layers, environment;
    gpu_buffer scratch, answers, film[FILM_BUFFERS], pixels;
    gpu_copies copies;
    copy_source sources[MAX_FIELDS];
    uint64_t uploads; /* of voxels and of tables */
} gpu_backend;

typedef struct {
    gpu_texture texture;
    gpu_buffer ranges, skip_maps[MAX_LAYERS];
    cudaEvent_t handover; /* between the stream that fills it and the one that marches it */
    bool streamed;
    uint64_t load;
    double span;   /* as in copy_source */
    bool is_still; /* it is no frame of a series, which would be gone before it repaid a copy */
} gpu_slot;

static vxm_status find_limits(gpu_backend *gpu, const vxm_renderer_options *options,
                              vxm_report *report) {
    const double for_images = 384 << 20;
    size_t free_bytes, total_bytes;
    TRY_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
    const double spare = fmax((double)free_bytes - for_images, (double)free_bytes / 2);
    gpu->base.room = options->gpu_memory < 0 ? spare : fmin(spare, (double)options->gpu_memory);
    TRY_CUDA(
        cudaDeviceGetAttribute(&gpu->base.longest_axis, cudaDevAttrMaxTexture3DDepth, gpu->device));
    return watchdog_find(&gpu->watchdog, gpu->device, report);
}

static vxm_status create(const vxm_renderer_options *options, backend **created,
                         vxm_report *report) {
    gpu_backend *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return FAIL_OUT_OF_MEMORY(report);
    *created = &gpu->base;
    gpu->base = (backend){.ops = &GPU_BACKEND, .threads = options->threads};
    gpu->caches_rays = options->ray_cache && !options->plain;
    TRY(gpu_probe(options, gpu->base.name, report));
    TRY_CUDA(cudaGetDevice(&gpu->device));
    TRY(find_limits(gpu, options, report));
    gpu->base.paths_at_once = 32;
    TRY_CUDA(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    gpu->uploader.may_pin_volume = !options->only_scene;
    return gpu_uploader_create(&gpu->uploader, report);
}

int gpu_device_of(const backend *self) {
    return ((const gpu_backend *)self)->device;
}

cudaStream_t gpu_stream_of(const backend *self) {
    return ((const gpu_backend *)self)->stream;
}

static void settle(gpu_backend *gpu) {
    gpu_forgive(cudaSetDevice(gpu->device));
    gpu_forgive(cudaStreamSynchronize(gpu->uploader.stream));
    gpu_forgive(cudaStreamSynchronize(gpu->stream));
}

static void destroy(backend *self) {
    gpu_backend *gpu = (gpu_backend *)self;
    if (gpu->stream) {
        settle(gpu);
        gpu_forgive(cudaStreamDestroy(gpu->stream));
    }
    gpu_uploader_free(&gpu->uploader);
    copies_free(&gpu->copies);
    for (int i = 0; i < MAX_FIELDS; i++) {
        gpu_buffer_free(&gpu->tables[i]);
        gpu_buffer_free(&gpu->visible_before[i]);
    }
    gpu_buffer *const buffers[] = {&gpu->layers,         &gpu->scratch,      &gpu->answers,
                                   &gpu->film[PARTIALS], &gpu->film[TOTALS], &gpu->pixels,
                                   &gpu->environment};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_free(buffers[i]);
    free(gpu);
}

/* Copies are a luxury, so they leave other programs as much as they take. */
static double room_for_copies(const backend *self) {
    return self->spare / 2;
}

/* 0 if it is not known. */
static double fetched_span(const vxm_volume *volume) {
    const vxm_volume_info *info = &volume->info;
    if (volume->level_type != VXM_FLOAT32)
        return 1;
    return info->estimated
               ? 0
               : fabs(volume_level_of(volume, info->max) - volume_level_of(volume, info->min));
}

static vxm_status load(backend *self, const vxm_volume *volume, voxel_box box, bool streamed,
                       backend_slot **held, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    gpu_slot *slot = (gpu_slot *)*held;
    TRY_CUDA(cudaSetDevice(gpu->device));
    copies_limit(&gpu->copies, room_for_copies(self));
    if (!slot) {
        slot = calloc(1, sizeof *slot);
        if (!slot)
            return FAIL_OUT_OF_MEMORY(report);
        *held = (backend_slot *)slot;
        TRY(gpu_texture_create(&slot->texture, volume, box.size, report));
        TRY_CUDA(cudaEventCreateWithFlags(&slot->handover, cudaEventDisableTiming));
    }
    slot->streamed = streamed;
    slot->load = ++gpu->uploads;
    slot->span = fetched_span(volume);
    slot->is_still = volume->info.frames <= 1;
    if (!streamed) /* it may have held the frame before */
        TRY_CUDA(cudaEventRecord(slot->handover, gpu->stream));
    TRY_CUDA(cudaStreamWaitEvent(gpu->uploader.stream, slot->handover, 0));
    TRY(gpu_upload(&gpu->uploader, self, volume, box, &slot->texture, report));
    TRY_CUDA(cudaEventRecord(slot->handover, gpu->uploader.stream));
    TRY_CUDA(cudaStreamWaitEvent(gpu->stream, slot->handover, 0));
    return gpu_texture_finish(&slot->texture, volume, &gpu->watchdog, gpu->stream, report);
}

static void unload(backend *self, backend_slot *held) {
    gpu_slot *slot = (gpu_slot *)held;
    settle((gpu_backend *)self);
    gpu_texture_free(&slot->texture);
    gpu_buffer_free(&slot->ranges);
    for (int i = 0; i < MAX_LAYERS; i++)
        gpu_buffer_free(&slot->skip_maps[i]);
    if (slot->handover)
        gpu_forgive(cudaEventDestroy(slot->handover));
    free(slot);
}

static void forget(backend *self, const vxm_volume *volume) {
    gpu_backend *gpu = (gpu_backend *)self;
    if (gpu->uploader.pinned == volume)
        gpu_uploader_unpin(&gpu->uploader);
}

/* Zeros if `bytes` is NULL. CUDA has read ordinary host memory by the time this returns. */
static vxm_status upload(gpu_backend *gpu, gpu_buffer *block, const void *bytes, size_t size,
                         vxm_report *report) {
    TRY_CUDA(cudaSetDevice(gpu->device));
    TRY(gpu_buffer_reserve(block, size, report));
    if (bytes)
        TRY_CUDA(cudaMemcpyAsync(block->bytes, bytes, size, cudaMemcpyHostToDevice, gpu->stream));
    else
        TRY_CUDA(cudaMemsetAsync(block->bytes, 0, size, gpu->stream));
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

static vxm_status set_table(backend *self, int field, const baked_table *table,
                            vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    gpu->sources[field].table = ++gpu->uploads;
    gpu->sources[field].most_sigma_t = table->most_alpha;
    TRY(upload(gpu, &gpu->tables[field], table->entries, table_bytes(table), report));
    return upload(gpu, &gpu->visible_before[field], table->visible_before,
                  ((size_t)table->intervals + 2) * sizeof *table->visible_before, report);
}

static vxm_status set_environment(backend *self, const environment_map *map, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    return upload(gpu, &gpu->environment, map, sizeof *map, report);
}

typedef struct {
    const gpu_slot *slot;
    cell_grid grid;
} cell_job;

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a part_launcher */
static cudaError_t measure_some_cells(const void *context, int first, int *count,
                                      cudaStream_t stream) {
    const cell_job *job = context;
    const gpu_texture *texture = &job->slot->texture;
    return launch_measure_cells(texture->nearest, texture->size, job->grid, first, *count,
                                job->slot->ranges.bytes, stream);
}

static vxm_status measure_cells(backend *self, backend_slot *held, cell_grid grid,
                                vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    gpu_slot *slot = (gpu_slot *)held;
    TRY_CUDA(cudaSetDevice(gpu->device));
    TRY(gpu_buffer_reserve(&slot->ranges, (size_t)grid.count * sizeof(cell_range), report));
    divisible_work work = {
        measure_some_cells, &(cell_job){slot, grid}, "preparing", grid.count, 1, 1};
    for (int axis = 0; axis < 3; axis++)
        work.fetches *= min_int(grid.size + 1 + 2 * grid.reach, slot->texture.size[axis]);
    return watchdog_launch(&gpu->watchdog, &work, gpu->stream, report);
}

static vxm_status map_cells(backend *self, backend_slot *held, int field, int map, cell_grid grid,
                            const cell_test *test, cell_box *occupied, const uint8_t **entries,
                            vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    gpu_slot *slot = (gpu_slot *)held;
    const cell_box none = cell_box_of_none();
    TRY_CUDA(cudaSetDevice(gpu->device));
    if (!slot->streamed)
        TRY(upload(gpu, &gpu->answers, &none, sizeof none, report));
    TRY(gpu_buffer_reserve(&gpu->scratch, (size_t)grid.count * SKIP_SCRATCH_PER_CELL, report));
    TRY(gpu_buffer_reserve(&slot->skip_maps[map], skip_map_bytes(grid, test->style.mode), report));
    *entries = slot->skip_maps[map].bytes;
    const cell_test on_device = {test->style, test->table, gpu->visible_before[field].bytes};
    TRY_CUDA(launch_build_skip_map(&on_device, grid, slot->ranges.bytes, gpu->scratch.bytes,
                                   slot->skip_maps[map].bytes,
                                   slot->streamed ? NULL : gpu->answers.bytes, gpu->stream));
    return slot->streamed ? VXM_OK
                          : download(gpu, &gpu->answers, occupied, sizeof *occupied, report);
}

/* The most that one pass of a pixel can take. The arithmetic of a step counts as two fetches. */
static double fetches_per_pixel(const march_frame *frame) {
    const march_style style = frame->style;
    const bool shades =
        style.gradient_opacity || (style.lighting != LIGHT_NONE && style.mode & ABSORBS);
    double per_step = 2 * frame->field_count;
    for (int i = 0; i < frame->field_count; i++)
        per_step += frame->layers[i].style.labels
                        ? 8 + 72 * shades
                        : (style.filter == FILTER_CUBIC ? 8 : 1) * (shades ? 7 : 1);
    const double rays =
        style.mode & SCATTERS ? 2 * frame->light.bounces + 1 : 1 + (style.lighting == LIGHT_SOFT);
    return rays * fmax(per_step, 1) * (frame->bounds.most_steps + OCCLUSION_TAPS);
}

typedef struct {
    const march_frame *frame;
    const march_extras *extras;
    bool caches_rays;
    int across; /* squares */
} march_job;

/* Takes whole rows of squares if it can, and otherwise a part of one. */
static cudaError_t march_squares(const void *context, int first, int *count, cudaStream_t stream) {
    const march_job *job = context;
    const int left = first % job->across, width = min_int(*count, job->across - left);
    const int tile[4] = {left, first / job->across, width,
                         width == job->across ? *count / width : 1};
    *count = tile[2] * tile[3];
    return launch_march(job->frame, job->extras, job->caches_rays, tile, stream);
}

static void bind_layer(const gpu_backend *gpu, int index, const gpu_slot *slot,
                       march_frame *frame) {
    march_layer *layer = &frame->layers[index];
    layer->table.entries = gpu->tables[index].bytes;
    layer->volume.gradient_gain = 1;
    if (!slot)
        return;
    layer->volume.texture = frame->style.filter == FILTER_NEAREST || layer->style.labels
                                ? slot->texture.nearest
                                : slot->texture.linear;
}

static bool can_seat(const march_frame *frame) {
    march_style style = frame->style;
    int label_maps = 0;
    for (int i = 0; i < frame->layer_count; i++)
        label_maps += frame->layers[i].style.labels;
    style.seated = true;
    return variant_for(style) == VARIANT_SEATED && style.tabulated && !style.bricked &&
           !style.channels && !style.colors && label_maps <= 1 &&
           frame->layer_count - label_maps <= LABEL_SEAT;
}

static void seat_layers(const march_frame *frame, march_layer seats[SEATS]) {
    memset(seats, 0, SEATS * sizeof *seats);
    for (int i = 0, scans = 0; i < frame->layer_count; i++)
        seats[frame->layers[i].style.labels ? LABEL_SEAT : scans++] = frame->layers[i];
}

/* Whether a copy is made depends on nothing that came before, so a renderer gives the same scene
 * the same picture. */
static vxm_status bind_copies(gpu_backend *gpu, backend_slot *const *slots, march_frame *frame,
                              march_extras *extras, vxm_report *report) {
    const copy_shop shop = {&gpu->watchdog, gpu->stream, room_for_copies(&gpu->base)};
    const bool repaid = !gpu->base.is_for_one_picture || frame->film.totals;
    for (int i = 0; i < frame->layer_count; i++) {
        const gpu_slot *slot = (const gpu_slot *)slots[i];
        gpu->sources[i].texture = &slot->texture;
        gpu->sources[i].load = slot->load;
        gpu->sources[i].span = repaid && slot->is_still ? slot->span : 0;
    }
    copies_limit(&gpu->copies, shop.room);
    TRY(copies_tabulate(&gpu->copies, &shop, gpu->sources, frame, report));
    TRY(copies_pack(&gpu->copies, &shop, gpu->sources, frame, extras, report));
    frame->style.seated = can_seat(frame);
    TRY(copies_store_gradients(&gpu->copies, &shop, gpu->sources, frame, report));
    if (frame->style.seated)
        seat_layers(frame, extras->seats);
    return copies_store_rows(&gpu->copies, &shop, gpu->sources, frame, report);
}

/* Several paths at once keep more threads busy, as far as a watchdog leaves them the time. */
static vxm_status launch_passes(const gpu_backend *gpu, march_frame *frame,
                                const march_extras *extras, double fetches, vxm_report *report) {
    const march_job job = {frame, extras, gpu->caches_rays,
                           (int)divide_up(frame->view.width, MARCH_SQUARE)};
    const int end = frame->film.pass + 1 + frame->film.more_passes;
    const int at_once = watchdog_repeats(&gpu->watchdog, fetches);
    for (; frame->film.pass < end; frame->film.pass += 1 + frame->film.more_passes) {
        frame->film.more_passes = min_int(at_once, end - frame->film.pass) - 1;
        const divisible_work work = {march_squares,
                                     &job,
                                     "rendering",
                                     job.across * (int)divide_up(frame->view.height, MARCH_SQUARE),
                                     MARCH_SQUARE * MARCH_SQUARE,
                                     fetches * (1 + frame->film.more_passes)};
        TRY(watchdog_launch(&gpu->watchdog, &work, gpu->stream, report));
    }
    return VXM_OK;
}

static vxm_status march(backend *self, backend_slot *const *slots, march_frame *frame,
                        film_target target, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    const size_t pixels = (size_t)frame->view.width * (size_t)frame->view.height;
    TRY(report_progress(report, "rendering", 0));
    TRY_CUDA(cudaSetDevice(gpu->device));
    TRY(gpu_buffer_reserve(&gpu->pixels, pixels * sizeof(uint32_t), report));
    if (target.sums_passes)
        TRY(gpu_buffer_reserve(&gpu->film[TOTALS], pixels * sizeof(packed_rgba), report));
    frame->film.pixels = target.suspends    ? NULL
                         : target.on_device ? target.pixels
                                            : gpu->pixels.bytes;
    frame->film.totals = target.sums_passes ? gpu->film[TOTALS].bytes : NULL;
    frame->film.partials = target.resumes ? gpu->film[PARTIALS].bytes : NULL;
    for (int i = 0; i < frame->field_count; i++)
        bind_layer(gpu, i, slots ? (const gpu_slot *)slots[i] : NULL, frame);
    march_layer layers[MAX_FIELDS];
    march_frame on_device = *frame;
    on_device.layers = memcpy(layers, frame->layers, frame->field_count * sizeof *layers);
    if (frame->style.cinematic && frame->light.studio.map)
        on_device.light.studio.map = gpu->environment.bytes;
    march_extras extras;
    if (slots)
        TRY(bind_copies(gpu, slots, &on_device, &extras, report));
    self->differs_from_single =
        !target.sums_passes && (on_device.style.stored_gradients || on_device.style.channels);
    if (frame->field_count > 0)
        on_device.layer = layers[0];

    const int entries = on_device.layer.table.entry_count;
    on_device.shared_entries = frame->style.mode & SCATTERS ? alpha_entries(entries) : entries;
    if (frame->style.placed && frame->field_count > 0)
        TRY(upload(gpu, &gpu->layers, layers, frame->field_count * sizeof *layers, report));
    on_device.layers = gpu->layers.bytes;
    TRY(launch_passes(gpu, &on_device, &extras, fetches_per_pixel(frame), report));
    for (int i = 0; slots && i < frame->field_count; i++)
        if (((const gpu_slot *)slots[i])->streamed)
            TRY_CUDA(cudaEventRecord(((const gpu_slot *)slots[i])->handover, gpu->stream));
    if (target.pixels && !target.on_device)
        TRY(download(gpu, &gpu->pixels, target.pixels, pixels * sizeof(uint32_t), report));
    return VXM_OK;
}

static vxm_status set_film(backend *self, film_buffer which, const packed_rgba *from, size_t pixels,
                           vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    return upload(gpu, &gpu->film[which], from, pixels * sizeof *from, report);
}

static vxm_status get_film(backend *self, film_buffer which, packed_rgba *to, size_t pixels,
                           vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    return download(gpu, &gpu->film[which], to, pixels * sizeof *to, report);
}

static vxm_status find_visible(backend *self, march_frame *frame, const brick_query *queries,
                               int count, int *visible, vxm_report *report) {
    gpu_backend *gpu = (gpu_backend *)self;
    frame->film.partials = gpu->film[PARTIALS].bytes;
    TRY(upload(gpu, &gpu->answers, NULL, count * sizeof *visible, report));
    for (int i = 0; i < count; i++)
        TRY_CUDA(
            launch_look_for_brick(frame, &queries[i], (int *)gpu->answers.bytes + i, gpu->stream));
    return download(gpu, &gpu->answers, visible, count * sizeof *visible, report);
}

const backend_ops GPU_BACKEND = {
    .kind = VXM_BACKEND_GPU,
    .smallest_cell = 2,
    .most_cells = {2500000, 2500000},
    .probe = gpu_probe,
    .create = create,
    .destroy = destroy,
    .fetch_scale_of = gpu_fetch_scale,
    .load = load,
    .unload = unload,
    .forget = forget,
    .set_table = set_table,
    .set_environment = set_environment,
    .measure_cells = measure_cells,
    .map_cells = map_cells,
    .march = march,
    .wait = wait,
    .set_film = set_film,
    .get_film = get_film,
    .find_visible = find_visible,
};
