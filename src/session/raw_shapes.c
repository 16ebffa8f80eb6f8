/* The question of a raw file's shape; see shape_question. */
#include <stdlib.h>

#include "formats/raw/raw.h"
#include "session/internal.h"

enum { MAX_SLICE_BYTES = 64 << 20, MAX_SLICE_PIXELS = 600 };

void set_raw_shape(vxm_read_options *read, const vxm_raw_shape *shape) {
    memcpy(read->dims, shape->dims, sizeof read->dims);
    read->type = shape->type;
    read->endian = shape->endian;
    read->offset = shape->offset;
}

static double slice_bytes(const vxm_raw_shape *shape) {
    return (double)vxm_type_size(shape->type) * shape->dims[0] * shape->dims[1];
}

double slices_per_file(const shape_question *question, const vxm_raw_shape *shape) {
    return (question->file_bytes - (double)shape->offset) / slice_bytes(shape);
}

/* ---- A slice, as if the shape were right ----------------------------------------------------- */

typedef struct {
    char path[PATH_MAX];
    vxm_raw_shape shape;
    int z;
    slice_picture picture;
} slicing;

/* As a volume one voxel deep. What lies past the file's end is zero. */
static vxm_status read_slice(const slicing *self, vxm_volume **slice, vxm_report *report) {
    const double size = slice_bytes(&self->shape);
    void *bytes = size <= MAX_SLICE_BYTES ? calloc(1, (size_t)size) : NULL;
    if (!bytes)
        return FAIL(report, VXM_ERROR_MEMORY, "a slice of this size is too large to preview");
    vxm_read_options read = vxm_default_read_options();
    set_raw_shape(&read, &self->shape);
    read.dims[2] = 1;
    read.offset = -1;
    vxm_status status = raw_peek_slice(self->path, &self->shape, self->z, bytes, report);
    if (status == VXM_OK)
        status = vxm_volume_from_memory(bytes, (size_t)size, &read, slice, report);
    free(bytes);
    return status;
}

static vxm_status make_picture(void *job, vxm_report *report) {
    slicing *self = job;
    vxm_volume *slice;
    TRY(read_slice(self, &slice, report));
    const vxm_volume_info *info = vxm_volume_describe(slice);
    const double stride = fmax(1, fmax(info->dims[0], info->dims[1]) / MAX_SLICE_PIXELS);
    const int width = (int)clamp(info->dims[0] / stride, 1, MAX_SLICE_PIXELS);
    const int height = (int)clamp(info->dims[1] / stride, 1, MAX_SLICE_PIXELS);
    double *values = malloc(sizeof *values * width * height);
    for (int y = 0; values && y < height; y++)
        for (int x = 0; x < width; x++)
            values[y * width + x] =
                vxm_volume_value(slice, (int)(x * stride), (int)(y * stride), 0);
    self->picture = (slice_picture){{width, height}, {info->min, info->max}, values};
    vxm_volume_destroy(slice);
    return values ? VXM_OK : FAIL_OUT_OF_MEMORY(report);
}

static void release_slicing(void *job) {
    free(((slicing *)job)->picture.values);
}

static void finish_slicing(session *self, void *job, session_event *event, vxm_report *report);

static const task_kind SLICING = {NULL, make_picture, finish_slicing, release_slicing};

/* One at a time and to its end, so that a drag shows a stream of them. */
static vxm_status refresh_slice(session *self, vxm_report *report) {
    shape_question *question = &self->question;
    question->slice_is_stale = task_is_running(&self->tasks, &SLICING);
    if (question->slice_is_stale)
        return VXM_OK;
    slicing job = {.shape = question->shape,
                   .z = (int)lround(question->depth * (question->shape.dims[2] - 1))};
    COPY_TEXT(job.path, question->path);
    return task_start(&self->tasks, &SLICING, &job, sizeof job, report);
}

static void finish_slicing(session *self, void *job, session_event *event, vxm_report *report) {
    (void)report;
    slicing *done = job;
    event->kind = SESSION_SLICE_READ;
    const slice_picture old = self->question.slice;
    self->question.slice = done->picture;
    done->picture = old;
    if (self->question.slice_is_stale)
        refresh_slice(self, NULL);
}

static vxm_status show_shape(session *self, const vxm_raw_shape *shape, vxm_report *report) {
    self->question.shape = *shape;
    if (shape->endian != VXM_BIG_ENDIAN)
        self->question.shape.endian = VXM_LITTLE_ENDIAN;
    return refresh_slice(self, report);
}

vxm_status session_try_shape(session *self, const vxm_raw_shape *shape, double depth,
                             vxm_report *report) {
    shape_question *question = &self->question;
    vxm_raw_shape tried = *shape;
    /* The count of slices follows from the rest, unless it is what was changed. */
    const double fitting = slices_per_file(question, shape);
    if (question->file_bytes > 0 && shape->dims[2] == question->shape.dims[2] &&
        fitting != slices_per_file(question, &question->shape))
        tried.dims[2] = (int)fmin(fmax(floor(fitting), 1) * question->file_count,
                                  vxm_setting_find("dims")->max);
    question->depth = depth;
    question->is_chosen = true;
    return show_shape(self, &tried, report);
}

/* ---- The candidates -------------------------------------------------------------------------- */

typedef struct {
    char path[PATH_MAX];
    vxm_read_options read;
    vxm_raw_shape shapes[MAX_SHAPES];
    int count;
} guessing;

static vxm_status guess(void *job, vxm_report *report) {
    guessing *self = job;
    return vxm_guess_raw_shapes(self->path, &self->read, self->shapes, MAX_SHAPES, &self->count,
                                report);
}

static void finish_guessing(session *self, void *job, session_event *event, vxm_report *report) {
    const guessing *done = job;
    event->kind = SESSION_GUESSED;
    if (event->status != VXM_OK)
        return;
    memcpy(self->question.candidates, done->shapes, sizeof done->shapes);
    self->question.candidate_count = done->count;
    if (done->count > 0 && !self->question.is_chosen)
        event->status = show_shape(self, done->shapes, report);
}

const task_kind GUESSING = {NULL, guess, finish_guessing, NULL};

void ask_for_shape(session *self, uint64_t file_bytes, size_t file_count, const char *problem) {
    const document_layer *layer = failed_layer_of(self->last_attempt.wanted);
    guessing job = {.read = layer->source};
    vxm_read_options *read = &job.read;
    shape_question *question = &self->question;
    free(question->slice.values);
    *question = (shape_question){.file_bytes = (double)file_bytes,
                                 .file_count = max_int((int)file_count, 1),
                                 .depth = 0.5,
                                 .is_chosen = read->dims[0] > 0};
    COPY_TEXT(question->path, layer->path);
    COPY_TEXT(job.path, layer->path);
    /* The lines after the first list candidates, which the question has too. */
    snprintf(question->problem, sizeof question->problem, "%.*s", (int)strcspn(problem, "\n"),
             problem);
    vxm_raw_shape given = {{256, 256, 1},
                           read->type ? read->type : VXM_UINT8,
                           read->endian,
                           read->offset > 0 ? read->offset : 0};
    if (question->is_chosen)
        memcpy(given.dims, read->dims, sizeof given.dims);
    given.dims[2] = given.dims[2] == 1 ? question->file_count : given.dims[2];
    task_cancel(&self->tasks, &SLICING);
    show_shape(self, &given, NULL);

    memset(read->dims, 0, sizeof read->dims); /* any that were given do not fit */
    task_start(&self->tasks, &GUESSING, &job, sizeof job, NULL);
}
