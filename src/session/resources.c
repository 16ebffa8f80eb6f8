#include "session/resources.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/report.h"
#include "volume/volume.h"

enum { LARGE_BYTES = 256 << 20, PREVIEW_VOXELS = 96 * 96 * 96, DRAFT_VOXELS = 256 * 256 * 256 };

/* ---- Volumes --------------------------------------------------------------------------------- */

/* Takes `volume`, even if it fails. `full` describes what that is a reduced copy of, or is NULL. */
static vxm_status share(vxm_volume *volume, const vxm_volume_info *full, shared_volume **shared,
                        vxm_report *report) {
    shared_volume *self = *shared = shared_volume_retain(calloc(1, sizeof *self));
    if (!self) {
        vxm_volume_destroy(volume);
        return FAIL_OUT_OF_MEMORY(report);
    }
    self->volume = volume;
    self->is_reduced = full != NULL;
    self->info = full ? *full : volume->info;
    affine_invert(self->info.affine, self->world_to_index);
    return VXM_OK;
}

static void find_usual_range(shared_volume *self) {
    vxm_scene grey = vxm_default_scene();
    vxm_setting_parse(vxm_setting_find("tf"), &grey, "gray", NULL);
    const bool found = vxm_scene_resolve(&grey, self->volume, NULL) == VXM_OK;
    self->usual_range[0] = found ? grey.range[0] : self->info.min;
    self->usual_range[1] = found ? grey.range[1] : self->info.max;
}

/* A reduced copy takes a small share of a budget in bytes, where one is given. */
static size_t voxels_within(int64_t budget, size_t wanted) {
    return budget < 0 ? wanted : (size_t)clamp((double)budget / 16, 4096, (double)wanted);
}

static vxm_status reduce(const shared_volume *full, int64_t budget, shared_volume **reduced,
                         vxm_report *report) {
    vxm_volume *volume;
    TRY(vxm_volume_reduce(full->volume, voxels_within(budget, DRAFT_VOXELS), &volume, report));
    return share(volume, &full->info, reduced, report);
}

shared_volume *shared_volume_preview(const char *path, const vxm_read_options *read,
                                     vxm_report *report) {
    vxm_volume *volume;
    int dims[3];
    if (vxm_volume_open_preview(path, read, voxels_within(read->memory, PREVIEW_VOXELS), &volume,
                                dims, report) != VXM_OK)
        return NULL; /* opening it whole will say what is wrong, if anything is */
    const vxm_volume_info full = info_regridded(&volume->info, dims);
    const double bytes = (double)dims[0] * dims[1] * dims[2] * (double)vxm_type_size(full.type);
    shared_volume *self = NULL;
    if (bytes <= LARGE_BYTES && (read->memory < 0 || 2 * bytes <= (double)read->memory))
        vxm_volume_destroy(volume);
    else if (share(volume, &full, &self, report) == VXM_OK)
        find_usual_range(self);
    return self;
}

vxm_status shared_volume_open(volume_opener *open, const char *path, const vxm_read_options *read,
                              shared_volume **opened, vxm_report *report) {
    vxm_volume *volume;
    shared_volume *self;
    TRY(open(path, read, &volume, report));
    TRY(share(volume, NULL, &self, report));
    find_usual_range(self);
    const vxm_status status =
        vxm_volume_is_paged(volume) ? reduce(self, read->memory, &self->in_memory, report) : VXM_OK;
    if (status == VXM_OK)
        *opened = self;
    else
        shared_volume_release(self);
    return status;
}

shared_volume *shared_volume_retain(shared_volume *self) {
    if (self)
        self->references++;
    return self;
}

void shared_volume_release(shared_volume *self) {
    while (self && --self->references == 0) {
        shared_volume *held = self->in_memory;
        vxm_volume_destroy(self->volume);
        free(self);
        self = held;
    }
}

vxm_scene scene_adapted_to(const shared_volume *self, const vxm_scene *scene) {
    vxm_scene adapted = *scene;
    if (!self->is_reduced)
        return adapted;
    const double *full = self->info.spacing;
    const double coarser = affine_shortest_axis(self->volume->info.affine) / self->volume->unit;
    adapted.step = fmin(scene->step * coarser, vxm_setting_find("step")->max);
    for (int i = 0; i < adapted.transfer.gradient_count; i++)
        adapted.transfer.gradients[i].x *=
            3 * volume_mean_spacing(self->volume) / (full[0] + full[1] + full[2]);
    return adapted;
}

vec3 box_point(const shared_volume *self, vec3 shares) {
    for (int axis = 0; axis < 3; axis++)
        shares.at[axis] = shares.at[axis] * self->info.dims[axis] - 0.5;
    return vec3_transform(self->info.affine, shares);
}

/* ---- Renderers ------------------------------------------------------------------------------- */

/* The note about the backend is kept apart from those about the file. */
typedef struct {
    shared_renderer *created;
    vxm_report *outer;
} creation;

static bool pass_progress_on(void *user, const char *stage, double fraction) {
    return report_progress(((creation *)user)->outer, stage, fraction) == VXM_OK;
}

static void keep_choice(void *user, const char *text) {
    COPY_TEXT(((creation *)user)->created->choice, text);
}

static vxm_status create(shared_volume *source, const vxm_renderer_options *options,
                         shared_renderer **created, vxm_report *report) {
    shared_renderer *self = calloc(1, sizeof *self);
    if (!self)
        return FAIL_OUT_OF_MEMORY(report);
    vxm_report inner = {pass_progress_on, keep_choice, &(creation){self, report}, ""};
    const vxm_status status = vxm_renderer_create(source->volume, options, &self->renderer, &inner);
    if (status != VXM_OK) {
        free(self);
        return FAIL(report, status, "%s", inner.message);
    }
    self->source = shared_volume_retain(source);
    self->options = *options;
    self->backend = vxm_renderer_backend(self->renderer);
    pthread_mutex_init(&self->in_use, NULL);
    *created = shared_renderer_retain(self);
    return VXM_OK;
}

static vxm_status create_for_drafts(shared_renderer *self, vxm_report *report) {
    shared_volume *reduced = shared_volume_retain(self->source->in_memory);
    if (!reduced)
        TRY(reduce(self->source, self->options.gpu_memory, &reduced, report));
    vxm_renderer_options options = self->options; /* the bricks may have filled the GPU */
    options.backend = self->backend == VXM_BACKEND_GPU ? VXM_BACKEND_AUTO : VXM_BACKEND_CPU;
    const vxm_status status = create(reduced, &options, &self->for_drafts, report);
    shared_volume_release(reduced);
    return status; // NOLINT(clang-analyzer-unix.Malloc): it is counted
}

vxm_status shared_renderer_create(shared_volume *source, const vxm_renderer_options *options,
                                  shared_renderer **created, vxm_report *report) {
    shared_renderer *self = NULL;
    vxm_status status = create(source, options, &self, report);
    if (self && vxm_renderer_streams(self->renderer) && !source->is_reduced)
        status = create_for_drafts(self, report);
    if (status == VXM_OK)
        *created = self;
    else
        shared_renderer_release(self);
    return status;
}

shared_renderer *shared_renderer_retain(shared_renderer *self) {
    if (self)
        self->references++;
    return self;
}

void shared_renderer_release(shared_renderer *self) {
    while (self && --self->references == 0) {
        shared_renderer *held = self->for_drafts;
        vxm_renderer_destroy(self->renderer);
        shared_volume_release(self->source); // NOLINT(clang-analyzer-unix.Malloc): it is counted
        pthread_mutex_destroy(&self->in_use);
        free(self);
        self = held;
    }
}
