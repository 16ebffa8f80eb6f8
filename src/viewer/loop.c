#include "viewer/loop.h"

#include <GL/glew.h>
#include <GLFW/glfw3.h>

#include "viewer/base/trace.h"
#include "viewer/interruption.h"
#include "viewer/layout.h"
#include "viewer/shortcuts.h"
#include "viewer/state/opening.h"
#include "viewer/state/saving.h"
#include "viewer/ui/events.h"
#include "viewer/view/screen.h"

/* Dear ImGui needs this many frames to lay out what has just appeared. */
enum { SETTLING_FRAMES = 3 };

static const double PROGRESS_SECONDS = 0.05, HALF_A_REFRESH = 0.008;

static bool is_dragging(const ui_input *input) {
    return input->buttons[BUTTON_LEFT] || input->buttons[BUTTON_RIGHT] ||
           input->buttons[BUTTON_MIDDLE];
}

/* Takes in what other threads and programs have sent. Returns whether there was anything. */
static bool collect(viewer *app) {
    char failure[VXM_MESSAGE_SIZE];
    const bool failed = painter_take_failure(app->painter, failure);
    if (failed)
        viewer_show_error(app, failure);
    const char *dropped = events_take_drop();
    if (dropped)
        open_path(app, dropped);
    return tasks_collect(app) || failed || dropped;
}

static void trace_frame(viewer *app, bool settling) {
    const frame *shown = app->frame;
    const bool busy = settling || events_are_waiting() || task_is_running(NULL);
    glFinish();
    trace_number("time", glfwGetTime());
    trace_number("render_ms", 1000 * shown->seconds);
    trace_number("frame", (double)shown->number);
    trace_number("width", shown->picture.width);
    trace_number("reduced", shown->is_reduced);
    trace_number("passes", shown->passes_done);
    trace_number("settled", !busy && painter_is_idle(app->painter));
    trace_place("everything", -1, (rect){0, 0, app->window.size.x, app->window.size.y});
    trace_number("pointer_x", app->input.pointer.x);
    trace_number("pointer_y", app->input.pointer.y);
    trace_text("banner", app->banner);
    trace_end_frame();
}

static void trace_stage(const char *name, double *began) {
    const double now = glfwGetTime();
    trace_number(name, 1000 * (now - *began));
    *began = now;
}

static bool follow_input(viewer *app) {
    app->frame = painter_latest(app->painter);
    ui_begin_frame(&app->input, app->window.size, app->window.scale);
    shortcuts_apply(app);
    const bool ordered = layout_draw(app);
    if (app->engine && !is_dragging(&app->input))
        history_record(&app->history, &app->scene, app->transfer_name);
    return ordered;
}

/* A GPU is mostly quick enough for the picture to go out together with the input that caused it. */
static void await_picture(viewer *app) {
    if (app->engine->backend == VXM_BACKEND_GPU && painter_await(app->painter, HALF_A_REFRESH)) {
        app->frame = painter_latest(app->painter);
        trace_number("in_step", true);
    }
}

static void show_frame(viewer *app, bool settling) {
    double began = glfwGetTime();
    const bool ordered = follow_input(app);
    trace_stage("layout_ms", &began);
    screen_clear(COLOR_PANEL);
    if (ordered)
        await_picture(app);
    trace_stage("wait_ms", &began);
    if (app->frame->number > 0)
        screen_show(app->frame, app->viewport);
    ui_end_frame();
    if (trace_is_on())
        glFinish();
    trace_stage("draw_ms", &began);
    glfwSwapBuffers(app->window.handle);
    if (trace_is_on())
        trace_frame(app, settling);
}

static void wait_for_events(bool has_more_to_draw) {
    task_progress progress;
    if (has_more_to_draw)
        glfwPollEvents();
    else if (task_get_progress(&progress))
        glfwWaitEventsTimeout(PROGRESS_SECONDS);
    else
        glfwWaitEvents();
}

/* Closing the window lets a save finish, where Ctrl-C cancels it. */
static bool should_end(const viewer *app) {
    return interruption_came() ||
           (glfwWindowShouldClose(app->window.handle) && !task_is_running(&SAVING));
}

void loop_run(viewer *app) {
    int frames_owed = SETTLING_FRAMES;
    for (bool has_news = collect(app); !should_end(app); has_news = collect(app)) {
        const bool has_input = events_are_waiting();
        const bool visible = window_measure(&app->window);
        if (visible) {
            events_take(&app->input, app->window.cursor_to_points);
            if (has_news || (has_input && !is_dragging(&app->input)))
                frames_owed = SETTLING_FRAMES;
            frames_owed -= frames_owed > 0;
            show_frame(app, frames_owed > 0);
        }
        wait_for_events(should_end(app) || (visible && (frames_owed > 0 || events_are_waiting())));
    }
}
