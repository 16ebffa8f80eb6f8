/* The buttons above the view. */
#include "viewer/dialogs/open_dialog.h"
#include "viewer/dialogs/save_dialog.h"
#include "viewer/panel/panel.h"
#include "viewer/state/command_line.h"
#include "viewer/state/opening.h"
#include "viewer/ui/widgets.h"
#include "viewer/view/navigation.h"

enum { GAP = 4, GROUP_GAP = 20, MARGIN = 12, BACKENDS_WIDTH = 104 };

static bool tool(double gap, const char *label, bool lit, const char *help) {
    ui_same_line(gap);
    return button(label, lit, help);
}

static void draw_history_tool(viewer *app, double gap, int direction) {
    ui_begin_disabled(!history_can_step(&app->history, direction));
    if (tool(gap, direction < 0 ? "Undo" : "Redo", false, direction < 0 ? "Ctrl+Z" : "Ctrl+Y"))
        history_step(&app->history, direction, &app->scene, app->transfer_name);
    ui_end_disabled();
}

static void draw_volume_tools(viewer *app) {
    if (tool(GAP, "Save PNG", false, "Save the view as a picture of any size (Ctrl+S)"))
        save_dialog_show(app, false);
    if (tool(GAP, "Save scene", false, "Save every setting, to come back to (Ctrl+Shift+S)"))
        save_dialog_show(app, true);
    if (tool(GAP, "Copy command", false, "Copy the command that renders this view (Ctrl+C)"))
        copy_command_line(app);
    draw_history_tool(app, GROUP_GAP, -1);
    draw_history_tool(app, GAP, 1);
    if (tool(GROUP_GAP, "Reset view", false, "Go back to the first view (R)"))
        reset_camera(app);
    if (tool(GAP, "Orthographic", app->scene.ortho, "Parallel rays instead of perspective (O)"))
        viewer_toggle_ortho(app);
    if (tool(GAP, "Cut", app->shows_handles, "Show handles for the crop box and the planes (C)"))
        app->shows_handles ^= true;
}

static void draw_backends(viewer *app) {
    static const char *const names[] = {"CPU", "GPU"};
    int chosen = app->engine ? app->engine->backend == VXM_BACKEND_GPU : -1;
    ui_begin_disabled(task_is_running(&OPENING));
    if (segments(names, COUNT_OF(names), BACKENDS_WIDTH, &chosen))
        change_backend(app, chosen ? VXM_BACKEND_GPU : VXM_BACKEND_CPU);
    ui_end_disabled();
}

void toolbar_draw(viewer *app, rect box) {
    ui_begin_pane("toolbar", box, (point){MARGIN, (box.height - ui_field_height()) / 2}, false);
    if (button("Open", false, "Open a volume, a scene or a transfer function (Ctrl+O)"))
        open_dialog_show(app);
    if (app->engine)
        draw_volume_tools(app);
    const double used = point_in(ui_last_box(), 1, 0).x;
    const double last_group = BACKENDS_WIDTH + GROUP_GAP + ui_text_width("Help") + 20 + MARGIN;
    ui_same_line(fmax(GROUP_GAP, box.width - used - last_group));
    draw_backends(app);
    if (tool(GROUP_GAP, "Help", false, "The mouse and the keys (F1)"))
        app->dialog = DIALOG_HELP;
    ui_end_pane();
}
