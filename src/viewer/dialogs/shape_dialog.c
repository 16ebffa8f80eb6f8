#include "viewer/dialogs/shape_dialog.h"

#include <sys/stat.h>

#include "viewer/base/trace.h"
#include "viewer/dialogs/buttons.h"
#include "viewer/state/opening.h"
#include "viewer/ui/widgets.h"
#include "viewer/work/raw_slice.h"

enum { MOST_SHAPES = 8, ROW_HEIGHT = 24, PREVIEW = 300, PREVIEW_PIXELS = 600, FORM_WIDTH = 400 };

typedef struct {
    char path[PATH_MAX];
    vxm_read_options read;
    vxm_raw_shape shapes[MOST_SHAPES];
    int count;
} guessing;

typedef struct {
    char path[PATH_MAX];
    vxm_raw_shape shape;
    int z, pixels[2];
    double range[2];
    double values[PREVIEW_PIXELS * PREVIEW_PIXELS];
} previewing;

static struct {
    guessing guessed;
    vxm_raw_shape shape;
    double bytes; /* in the file; 0 if it is compressed */
    double depth; /* of the previewed slice, from 0 to 1 */
    bool touched, preview_is_stale, has_preview;
    texture preview;
} form;

static vxm_status guess(void *job, vxm_report *report) {
    guessing *self = job;
    return vxm_guess_raw_shapes(self->path, &self->read, self->shapes, MOST_SHAPES, &self->count,
                                report);
}

static void take_shape(const vxm_raw_shape *shape) {
    form.shape = *shape;
    form.shape.endian = shape->endian == VXM_BIG_ENDIAN ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
    form.preview_is_stale = true;
}

static void finish_guessing(viewer *app, void *job, task_outcome outcome) {
    (void)app;
    if (outcome.status == VXM_OK)
        form.guessed = *(guessing *)job;
    if (form.guessed.count > 0 && !form.touched)
        take_shape(&form.guessed.shapes[0]);
}

static const task_kind GUESSING = {NULL, guess, finish_guessing, NULL};

static vxm_status read_preview(void *job, vxm_report *report) {
    previewing *self = job;
    const int *dims = self->shape.dims;
    vxm_volume *slice;
    const vxm_status status = raw_slice_read(self->path, &self->shape, self->z, &slice, report);
    if (status != VXM_OK)
        return status;
    const double stride = fmax(1, fmax(dims[0], dims[1]) / PREVIEW_PIXELS);
    for (int side = 0; side < 2; side++)
        self->pixels[side] = (int)within(dims[side] / stride, 1, PREVIEW_PIXELS);
    for (int y = 0; y < self->pixels[1]; y++)
        for (int x = 0; x < self->pixels[0]; x++)
            self->values[y * self->pixels[0] + x] =
                vxm_volume_value(slice, (int)(x * stride), (int)(y * stride), 0);
    self->range[0] = vxm_volume_describe(slice)->min;
    self->range[1] = vxm_volume_describe(slice)->max;
    vxm_volume_destroy(slice);
    return VXM_OK;
}

static void finish_preview(viewer *app, void *job, task_outcome outcome) {
    (void)app;
    const previewing *self = job;
    form.has_preview = outcome.status == VXM_OK;
    if (form.has_preview)
        texture_upload_grey(&form.preview, self->pixels, self->values, self->range);
}

static const task_kind PREVIEWING = {NULL, read_preview, finish_preview, NULL};

/* One at a time and to its end, so that a drag shows a stream of them. */
static void refresh_preview(void) {
    if (!form.preview_is_stale || task_is_running(&PREVIEWING))
        return;
    previewing *job = allocate(sizeof *job);
    COPY_TEXT(job->path, form.guessed.path);
    job->shape = form.shape;
    job->z = (int)lround(form.depth * (form.shape.dims[2] - 1));
    task_start(&PREVIEWING, job);
    form.preview_is_stale = false;
}

static void begin_form(const char *path, const vxm_read_options *read) {
    form.guessed = (guessing){.read = *read};
    COPY_TEXT(form.guessed.path, path);
    struct stat facts;
    form.bytes =
        !text_ends_with(path, ".gz") && stat(path, &facts) == 0 ? (double)facts.st_size : 0;
    form.depth = 0.5;
    form.touched = read->dims[0] > 0;
    form.has_preview = false;
    vxm_raw_shape given = {{256, 256, 1},
                           read->type ? read->type : VXM_UINT8,
                           read->endian,
                           read->offset > 0 ? read->offset : 0};
    if (read->dims[0] > 0)
        memcpy(given.dims, read->dims, sizeof given.dims);
    take_shape(&given);
    task_cancel(&PREVIEWING);

    guessing *job = allocate(sizeof *job);
    *job = form.guessed;
    memset(job->read.dims, 0, sizeof job->read.dims); /* any that were given do not fit */
    task_start(&GUESSING, job);
}

void shape_dialog_free(void) {
    texture_free(&form.preview);
}

static bool is_chosen(const vxm_raw_shape *shape) {
    return same_bytes(shape->dims, form.shape.dims, sizeof shape->dims) &&
           shape->type == form.shape.type && shape->offset == form.shape.offset &&
           (shape->endian == VXM_BIG_ENDIAN) == (form.shape.endian == VXM_BIG_ENDIAN);
}

static void draw_guesses(void) {
    if (form.guessed.count == 0)
        ui_text(COLOR_MUTED,
                task_is_running(&GUESSING) ? " Studying the file…" : " No likely shape");
    for (int i = 0; i < form.guessed.count; i++) {
        const vxm_raw_shape *shape = &form.guessed.shapes[i];
        const ui_area row = list_row(i, ROW_HEIGHT, is_chosen(shape));
        trace_place("shape", i, row.box);
        char text[128], header[48] = "";
        if (shape->offset > 0)
            snprintf(header, sizeof header, ", after %lld bytes", (long long)shape->offset);
        snprintf(text, sizeof text, "%d × %d × %d  %s%s%s", shape->dims[0], shape->dims[1],
                 shape->dims[2], vxm_type_name(shape->type),
                 shape->endian == VXM_BIG_ENDIAN ? ", big-endian" : "", header);
        ui_write(shifted(point_in(row.box, 0, 0.5), 9, 0), MIDDLE_LEFT, COLOR_TEXT, false, text);
        if (row.pressed)
            take_shape(shape);
    }
}

static void draw_preview(void) {
    const rect box = ui_claim("preview", PREVIEW, PREVIEW).box;
    trace_place("preview", -1, box);
    ui_fill(box, COLOR_WELL, 5);
    if (!form.has_preview)
        return;
    const double fit = PREVIEW / fmax(form.preview.width, form.preview.height);
    ui_picture(inset(box, (PREVIEW - fit * form.preview.width) / 2,
                     (PREVIEW - fit * form.preview.height) / 2),
               form.preview.name);
}

static bool edit_dims(double width) {
    bool changed = false;
    field_label("Voxels: x, y, z");
    for (int axis = 0; axis < 3; axis++) {
        double count = form.shape.dims[axis];
        if (axis > 0)
            ui_same_line(4);
        changed |= ui_number(&"xyz"[axis], (width - 8) / 3, &count, 0.2, "%.0f");
        trace_place("dims", axis, ui_last_box());
        form.shape.dims[axis] = (int)within(count, 1, vxm_setting_find("dims")->max);
    }
    return changed;
}

/* The tables' first choice is "auto", which has no place here. */
static bool edit_shape(void) {
    const double width = FORM_WIDTH + 20 - FIELD_START;
    int type = (int)form.shape.type - 1, endian = (int)form.shape.endian - 1;
    double offset = (double)form.shape.offset;
    bool changed = edit_dims(width);
    field_label("Type");
    changed |= ui_dropdown("type", (width - 4) / 2, vxm_setting_find("type")->choices + 1, &type);
    ui_same_line(4);
    changed |= segments(vxm_setting_find("endian")->choices + 1, 2, (width - 4) / 2, &endian);
    field_label("Header bytes");
    changed |= ui_number("offset", width, &offset, 0.2, "%.0f");
    ui_same_line(20);
    changed |= ui_slider("depth", PREVIEW, &form.depth, (double[2]){0, 1}, "slice at %.2f", false);
    form.shape.type = (vxm_type)(type + 1);
    form.shape.endian = (vxm_endian)(endian + 1);
    form.shape.offset = (int64_t)within(offset, 0, vxm_setting_find("offset")->max);
    return changed;
}

static double slices_in_file(void) {
    const vxm_raw_shape *shape = &form.shape;
    return (form.bytes - (double)shape->offset) / (double)vxm_type_size(shape->type) /
           shape->dims[0] / shape->dims[1];
}

/* The count of slices follows from the rest, unless it is what was changed. */
static void edit_and_complete_shape(void) {
    const int slices_before = form.shape.dims[2];
    const double fitting_before = slices_in_file();
    if (edit_shape())
        form.touched = form.preview_is_stale = true;
    if (form.bytes > 0 && form.shape.dims[2] == slices_before && slices_in_file() != fitting_before)
        form.shape.dims[2] = (int)within(slices_in_file(), 1, vxm_setting_find("dims")->max);
}

static void draw_verdict(void) {
    if (form.bytes > 0 && slices_in_file() == form.shape.dims[2])
        ui_text(COLOR_ACCENT, "This fits the file's size. It is right if the slice looks right.");
    else if (form.bytes > 0)
        ui_text(COLOR_WARNING, "The file holds %.7g such slices. Drag x until the rows line up.",
                fmax(slices_in_file(), 0));
}

void shape_dialog_draw(viewer *app) {
    if (app->question.is_new)
        begin_form(app->question.path, &app->question.read);
    app->question.is_new = false;
    ui_title("What shape is this raw file?");
    ui_text(COLOR_MUTED, "%s", app->question.problem);
    ui_space(4);
    ui_begin_list("guesses", FORM_WIDTH, PREVIEW);
    draw_guesses();
    ui_end_list();
    ui_same_line(20);
    draw_preview();
    edit_and_complete_shape();
    draw_verdict();
    refresh_preview();
    if (dialog_buttons(app, "Open")) {
        app->dialog = DIALOG_NONE;
        open_with_shape(&form.shape);
    }
}
