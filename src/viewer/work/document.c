#include "viewer/work/document.h"

#include "base/report.h"
#include "cli/input.h"
#include "viewer/base/numbers.h"
#include "viewer/base/support.h"

enum { LARGE_BYTES = 256 << 20, PREVIEW_VOXELS = 96 * 96 * 96, DRAFT_VOXELS = 256 * 256 * 256 };

static void find_usual_range(document *self) {
    vxm_scene grey = vxm_default_scene();
    vxm_setting_parse(vxm_setting_find("tf"), &grey, "gray", NULL);
    const bool found = vxm_scene_resolve(&grey, self->volume, NULL) == VXM_OK;
    self->usual_range[0] = found ? grey.range[0] : self->info->min;
    self->usual_range[1] = found ? grey.range[1] : self->info->max;
}

static document *document_around(vxm_volume *volume, const char *path,
                                 const vxm_read_options *read) {
    document *self = allocate(sizeof *self);
    COPY_TEXT(self->path, path);
    self->read = *read;
    self->volume = volume;
    self->info = vxm_volume_describe(volume);
    return document_hold(self);
}

static void stand_in_for(document *self, const vxm_volume_info *full) {
    self->full_info = *full;
    self->info = &self->full_info;
    self->is_reduced = true;
}

/* The same box of the world, cut into other voxels. */
static vxm_volume_info regridded(const vxm_volume_info *from, const int dims[3]) {
    vxm_volume_info info = *from;
    for (int axis = 0; axis < 3; axis++) {
        const double stretch = (double)from->dims[axis] / dims[axis];
        info.dims[axis] = dims[axis];
        info.spacing[axis] *= stretch;
        for (int row = 0; row < 3; row++) {
            info.affine[4 * row + 3] += from->affine[4 * row + axis] * (stretch - 1) / 2;
            info.affine[4 * row + axis] *= stretch;
        }
    }
    return info;
}

/* A reduced copy takes a small share of a budget in bytes, where one is given. */
static size_t voxels_within(int64_t budget, size_t wanted) {
    return budget < 0 ? wanted : (size_t)within((double)budget / 16, 4096, (double)wanted);
}

document *document_preview(const char *path, const vxm_read_options *read, vxm_report *report) {
    vxm_volume *volume;
    int dims[3];
    if (vxm_volume_open_preview(path, read, voxels_within(read->memory, PREVIEW_VOXELS), &volume,
                                dims, report) != VXM_OK)
        return NULL; /* opening it whole will say what is wrong, if anything is */
    const vxm_volume_info full = regridded(vxm_volume_describe(volume), dims);
    const double bytes = (double)dims[0] * dims[1] * dims[2] * (double)vxm_type_size(full.type);
    if (bytes <= LARGE_BYTES && (read->memory < 0 || 2 * bytes <= (double)read->memory)) {
        vxm_volume_destroy(volume);
        return NULL;
    }
    document *self = document_around(volume, path, read);
    stand_in_for(self, &full);
    find_usual_range(self);
    return self;
}

vxm_status document_reduce(const document *full, int64_t budget, document **reduced,
                           vxm_report *report) {
    vxm_volume *volume;
    TRY(vxm_volume_reduce(full->volume, voxels_within(budget, DRAFT_VOXELS), &volume, report));
    *reduced = document_around(volume, full->path, &full->read);
    stand_in_for(*reduced, full->info);
    return VXM_OK;
}

vxm_status document_open(const char *path, const vxm_read_options *read, bool is_large,
                         const vxm_renderer_options *machine, document **opened,
                         vxm_report *report) {
    arguments given = {.input = path, .read = *read, .renderer = *machine};
    /* Others are copied: a window stays open for hours, and its file may be rewritten. */
    given.read.map = is_large;
    if (machine->backend == VXM_BACKEND_AUTO)
        given.renderer.backend = VXM_BACKEND_GPU;
    vxm_volume *volume;
    TRY(open_input_for_rendering(&given, &volume, report));
    document *self = document_around(volume, path, read);
    find_usual_range(self);
    const vxm_status status = vxm_volume_is_paged(volume)
                                  ? document_reduce(self, read->memory, &self->in_memory, report)
                                  : VXM_OK;
    if (status == VXM_OK)
        *opened = self;
    else
        document_release(self);
    return status;
}

static double finest_of(const double spacing[3]) {
    return fmin(spacing[0], fmin(spacing[1], spacing[2]));
}

void document_adapt(const document *self, vxm_scene *scene) {
    if (!self->is_reduced)
        return;
    const double *own = vxm_volume_describe(self->volume)->spacing, *full = self->info->spacing;
    scene->step =
        fmin(scene->step * finest_of(own) / finest_of(full), vxm_setting_find("step")->max);
    for (int i = 0; i < scene->transfer.gradient_count; i++)
        scene->transfer.gradients[i].x *=
            (own[0] + own[1] + own[2]) / (full[0] + full[1] + full[2]);
}

document *document_hold(document *self) {
    if (self)
        self->holders++;
    return self;
}

void document_release(document *self) {
    while (self && --self->holders == 0) {
        document *held = self->in_memory;
        vxm_volume_destroy(self->volume);
        free(self);
        self = held;
    }
}
