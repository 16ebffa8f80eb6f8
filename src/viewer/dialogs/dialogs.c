#include "viewer/dialogs/dialogs.h"

#include "viewer/trace.h"
#include "viewer/ui/widgets.h"

enum {
    BUTTON_WIDTH = 96,
    BANNER_WIDTH = 620,
    PROGRESS_WIDTH = 340,
    MARKER_ROOM = 250,
    PROGRESS_ROOM = 108
};

static const double QUICK_SECONDS = 0.25; /* work that is done by then shows no progress */

static const struct {
    void (*draw)(viewer *app);
    double width;
} DIALOGS[] = {
    [DIALOG_NONE] = {NULL, 100},
    [DIALOG_HELP] = {help_dialog_draw, 900},
    [DIALOG_OPEN] = {open_dialog_draw, 640},
    [DIALOG_SAVE] = {save_dialog_draw, 560},
    [DIALOG_SHAPE] = {shape_dialog_draw, 760},
};

static bool wide_button(const char *label, color fill) {
    const bool pressed = ui_button(label, BUTTON_WIDTH, fill);
    trace_place(label, 0, ui_last_box());
    return pressed;
}

bool dialog_buttons(viewer *app, const char *go_on) {
    ui_space(8);
    const double spare = ui_width_left() - 2 * BUTTON_WIDTH - 6;
    ui_space(0);
    ui_same_line(spare);
    if (wide_button("Cancel", COLOR_FIELD))
        app->dialog = DIALOG_NONE;
    ui_same_line(6);
    return wide_button(go_on, COLOR_CHOSEN);
}

void dialogs_draw(viewer *app) {
    const dialog_name shown = app->dialog;
    if (!ui_begin_dialog(shown != DIALOG_NONE, DIALOGS[shown].width))
        return;
    DIALOGS[shown].draw(app);
    ui_end_popup();
}

void dialogs_free(void) {
    open_dialog_free();
    shape_dialog_free();
}

void cancel_work(viewer *app, const task_kind *kind) {
    task_cancel(kind);
    viewer_set_status(app, "%s was cancelled", kind->title);
}

static void draw_banner(viewer *app, rect view) {
    const double width = within(view.width - MARKER_ROOM, 220, BANNER_WIDTH);
    ui_begin_card("banner", shifted(point_in(view, 0.5, 0), 0, 14), width);
    ui_text(app->banner_is_error ? COLOR_ERROR : COLOR_TEXT, "%s", app->banner);
    if (button("Dismiss", false, "Esc"))
        *app->banner = '\0';
    ui_end_pane();
}

static void draw_progress(viewer *app, rect view, const task_progress *progress) {
    const bool over_preview = app->engine && document_of(app)->is_reduced;
    const point place = over_preview ? shifted(point_in(view, 0.5, 1), 0, -PROGRESS_ROOM)
                                     : point_in(view, 0.5, 0.44);
    ui_begin_card("progress", place, PROGRESS_WIDTH);
    ui_title(progress->kind->title);
    ui_same_line(10);
    ui_label(COLOR_MUTED, progress->stage);
    rect bar = inset(ui_claim("bar", ui_width_left(), 14).box, 0, 4);
    ui_fill(bar, COLOR_FIELD, 3);
    bar.width *= within(progress->fraction, 0.02, 1);
    ui_fill(bar, COLOR_ACCENT, 3);
    if (button("Cancel", false, "Esc"))
        cancel_work(app, progress->kind);
    ui_end_pane();
}

void cards_draw(viewer *app, rect view) {
    task_progress progress;
    if (*app->banner)
        draw_banner(app, view);
    if (task_get_progress(&progress) && progress.seconds > QUICK_SECONDS)
        draw_progress(app, view, &progress);
}
