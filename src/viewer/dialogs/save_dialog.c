#include "viewer/dialogs/save_dialog.h"

#include <unistd.h>

#include "viewer/base/trace.h"
#include "viewer/dialogs/buttons.h"
#include "viewer/state/saving.h"
#include "viewer/ui/widgets.h"

static struct {
    char name[PATH_MAX];
    char taken[2 * PATH_MAX]; /* the name that the user has been warned about */
    bool as_scene, takes_focus;
} form;

void save_dialog_show(viewer *app, bool as_scene) {
    if (task_is_running(&SAVING))
        return;
    if (document_of(app)->is_reduced) {
        viewer_set_status(app, "This is a preview. Save once the whole volume is open.");
        return;
    }
    unused_name(app, as_scene ? ".json" : ".png", form.name);
    *form.taken = '\0';
    form.as_scene = as_scene;
    form.takes_focus = true;
    app->dialog = DIALOG_SAVE;
}

static void set_size(viewer *app, double width, double height) {
    const vxm_setting *size = vxm_setting_find("size");
    app->picture_size[0] = (int)within(width, size->min, size->max);
    app->picture_size[1] = (int)within(height, size->min, size->max);
    if (same_bytes(app->picture_size, app->scene.size, sizeof app->picture_size))
        app->picture_size[0] = 0;
}

static void edit_size(viewer *app) {
    static const char *const names[] = {"As shown", "2×", "4×", "Full HD", "4K"};
    const int *view = app->scene.size, *now = app->picture_size[0] ? app->picture_size : view;
    const int sizes[][2] = {{view[0], view[1]},
                            {2 * view[0], 2 * view[1]},
                            {4 * view[0], 4 * view[1]},
                            {1920, 1080},
                            {3840, 2160}};
    int chosen = COUNT_OF(sizes) - 1;
    while (chosen >= 0 && !same_bytes(sizes[chosen], now, sizeof *sizes))
        chosen--;
    double width = now[0], height = now[1];
    field_label("Size");
    if (segments(names, COUNT_OF(names), ui_width_left(), &chosen))
        set_size(app, sizes[chosen][0], sizes[chosen][1]);
    field_label("");
    bool typed = ui_number("width", 90, &width, 4, "%.0f");
    trace_place("width", -1, ui_last_box());
    ui_same_line(8);
    ui_label(COLOR_MUTED, "×");
    ui_same_line(8);
    typed |= ui_number("height", 90, &height, 4, "%.0f");
    ui_same_line(8);
    ui_label(COLOR_MUTED, "pixels");
    if (typed)
        set_size(app, width, height);
}

void save_dialog_draw(viewer *app) {
    ui_title(form.as_scene ? "Save the scene" : "Save a picture");
    field_label("Name");
    if (form.takes_focus)
        ui_focus_next();
    const bool entered = form.takes_focus = ui_text_field("name", 0, form.name, sizeof form.name);
    char folder[PATH_MAX], path[sizeof form.taken];
    typed_path(NULL, form.name, path, sizeof path);
    if (*path != '/' && getcwd(folder, sizeof folder)) {
        field_label("");
        ui_text(COLOR_MUTED, "in %s", folder);
    }
    edit_size(app);

    const char *ending = form.as_scene ? ".json" : ".png";
    const size_t length = strlen(path);
    if (!text_ends_with(path, ending))
        snprintf(path + length, sizeof path - length, "%s", ending);
    const bool warned = same_text(path, form.taken);
    if (warned)
        ui_text(COLOR_WARNING, "%s exists. Replace it, or type another name.", path);
    /* Only the button replaces a file, so that a second Enter cannot. */
    const bool pressed = dialog_buttons(app, warned ? "Replace" : "Save");
    if (!(pressed || entered) || !*form.name)
        return;
    if (file_exists(path) && !(warned && pressed)) {
        COPY_TEXT(form.taken, path);
        return;
    }
    app->dialog = DIALOG_NONE;
    save_view(app, path, warned && pressed);
}
