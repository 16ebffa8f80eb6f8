/* Finding a raw file's shape: the likely ones to choose from, and a slice that shows the result. */
#include "viewer/dialogs/dialogs.h"

enum { ROW_HEIGHT = 24, PREVIEW = 300, FORM_WIDTH = 400 };

static bool same_shape(const vxm_raw_shape *a, const vxm_raw_shape *b) {
    return same_bytes(a->dims, b->dims, sizeof a->dims) && a->type == b->type &&
           a->offset == b->offset && (a->endian == VXM_BIG_ENDIAN) == (b->endian == VXM_BIG_ENDIAN);
}

static void draw_candidates(viewer *app, const shape_question *question) {
    if (question->candidate_count == 0)
        ui_text(COLOR_MUTED,
                is_busy_with(app, &GUESSING) ? " Studying the file…" : " No likely shape");
    for (int i = 0; i < question->candidate_count; i++) {
        const vxm_raw_shape *shape = &question->candidates[i];
        const ui_area row = list_row(i, ROW_HEIGHT, same_shape(shape, &question->shape));
        trace_place("shape", i, row.box);
        char text[128], header[48] = "";
        if (shape->offset > 0)
            snprintf(header, sizeof header, ", after %lld bytes", (long long)shape->offset);
        snprintf(text, sizeof text, "%d × %d × %d  %s%s%s", shape->dims[0], shape->dims[1],
                 shape->dims[2], vxm_type_name(shape->type),
                 shape->endian == VXM_BIG_ENDIAN ? ", big-endian" : "", header);
        ui_write(shifted(point_in(row.box, 0, 0.5), 9, 0), MIDDLE_LEFT, COLOR_TEXT, false, text);
        if (row.pressed)
            COMMAND(app, session_try_shape, shape, question->depth);
    }
}

static void draw_preview(const viewer *app, const shape_question *question) {
    const rect box = ui_claim("preview", PREVIEW, PREVIEW).box;
    trace_place("preview", -1, box);
    ui_fill(box, COLOR_WELL, 5);
    if (!question->slice.values)
        return;
    const texture *slice = &app->raw_slice;
    const double fit = PREVIEW / fmax(slice->width, slice->height);
    ui_picture(inset(box, (PREVIEW - fit * slice->width) / 2, (PREVIEW - fit * slice->height) / 2),
               slice->name);
}

static bool edit_dims(int dims[3], double width) {
    bool changed = false;
    field_label("Voxels: x, y, z");
    for (int axis = 0; axis < 3; axis++) {
        double count = dims[axis];
        if (axis > 0)
            ui_same_line(4);
        changed |= ui_number(&"xyz"[axis], (width - 8) / 3, &count, 0.2, "%.0f");
        trace_place("dims", axis, ui_last_box());
        dims[axis] = (int)clamp(count, 1, vxm_setting_find("dims")->max);
    }
    return changed;
}

/* The tables' first choice is "auto", which has no place here. */
static void edit_shape(viewer *app, const shape_question *question) {
    const double width = FORM_WIDTH + 20 - FIELD_START;
    vxm_raw_shape shape = question->shape;
    int type = (int)shape.type - 1, endian = (int)shape.endian - 1;
    double offset = (double)shape.offset, depth = question->depth;
    bool changed = edit_dims(shape.dims, width);
    field_label("Type");
    changed |= ui_dropdown("type", (width - 4) / 2, vxm_setting_find("type")->choices + 1, &type);
    ui_same_line(4);
    changed |= segments(vxm_setting_find("endian")->choices + 1, 2, (width - 4) / 2, &endian);
    field_label("Header bytes");
    changed |= ui_number("offset", width, &offset, 0.2, "%.0f");
    ui_same_line(20);
    changed |= ui_slider("depth", PREVIEW, &depth, (double[2]){0, 1}, "slice at %.2f", false);
    shape.type = (vxm_type)(type + 1);
    shape.endian = (vxm_endian)(endian + 1);
    shape.offset = (int64_t)clamp(offset, 0, vxm_setting_find("offset")->max);
    if (changed)
        COMMAND(app, session_try_shape, &shape, depth);
}

static void draw_verdict(const shape_question *question) {
    const double slices = slices_per_file(question, &question->shape);
    const bool many = question->file_count > 1;
    if (question->file_bytes == 0)
        return;
    if (slices == floor(slices) && slices * question->file_count == question->shape.dims[2])
        ui_text(COLOR_ACCENT, "This fits the %s size. It is right if the slice looks right.",
                many ? "files'" : "file's");
    else if (many)
        ui_text(COLOR_WARNING,
                "Each of the %d files holds %.7g such slices. Drag x until the rows line up.",
                question->file_count, fmax(slices, 0));
    else
        ui_text(COLOR_WARNING, "The file holds %.7g such slices. Drag x until the rows line up.",
                fmax(slices, 0));
}

void shape_dialog_draw(viewer *app) {
    const shape_question *question = &app->session->question;
    ui_title(question->file_count > 1 ? "What shape are these raw slices?"
                                      : "What shape is this raw file?");
    ui_text(COLOR_MUTED, "%s", question->problem);
    ui_space(4);
    ui_begin_list("guesses", FORM_WIDTH, PREVIEW);
    draw_candidates(app, question);
    ui_end_list();
    ui_same_line(20);
    draw_preview(app, question);
    edit_shape(app, question);
    draw_verdict(question);
    if (dialog_buttons(app, "Open")) {
        app->dialog = DIALOG_NONE;
        COMMAND(app, session_open_with_shape);
    }
}
