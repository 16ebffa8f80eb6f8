/* voxmarch-viewer: the window that `voxmarch FILE` opens. */
#include <GLFW/glfw3.h>

#include "cli/parser.h"
#include "cli/signals.h"
#include "cli/terminal.h"
#include "viewer/base/trace.h"
#include "viewer/dialogs/dialogs.h"
#include "viewer/interruption.h"
#include "viewer/loop.h"
#include "viewer/panel/panel.h"
#include "viewer/state/opening.h"
#include "viewer/ui/events.h"
#include "viewer/view/screen.h"

static vxm_status run_in_window(viewer *app, vxm_report *report) {
    TRY(window_open(&app->window, report));
    TRY(screen_start(report));
    TRY(painter_start(app->window.backstage, &app->painter, report));
    events_listen(app->window.handle);
    ui_start(app->window.handle);
    trace_open();
    loop_run(app);
    task_cancel(NULL); /* the painter may be waiting for the renderer that a save holds */
    glfwHideWindow(app->window.handle);
    trace_close();
    ui_stop();
    painter_stop(app->painter);
    slices_free();
    dialogs_free();
    return VXM_OK;
}

/* The file is read while the window opens. */
static vxm_status open_and_show(viewer *app, const arguments *given, vxm_report *report) {
    app->machine = given->renderer;
    app->input.pointer = (point){NAN, NAN};
    open_arguments(given);
    const vxm_status status = run_in_window(app, report);
    tasks_stop();
    engine_release(app->engine);
    free(app->histogram);
    return status;
}

static vxm_status view(viewer *app, const arguments *given, vxm_report *report) {
    if (given->command != COMMAND_RENDER || given->output)
        return fail(report, VXM_ERROR_ARGUMENT,
                    "this program only opens a window; use voxmarch itself");
    TRY(window_connect(report));
    vxm_status status = interruption_watch(report);
    if (status == VXM_OK) {
        status = open_and_show(app, given, report);
        interruption_stop_watching();
    }
    window_disconnect();
    return status;
}

int main(int count, char **words) {
    static viewer app;
    signals_catch();
    vxm_report report = terminal_report();
    arguments given;
    vxm_status status = parse_arguments(count, words, &given, &report);
    if (status == VXM_OK)
        status = view(&app, &given, &report);
    const int exit_status = terminal_finish(status, &report);
    return exit_status == 0 && app.failed ? 1 : exit_status;
}
