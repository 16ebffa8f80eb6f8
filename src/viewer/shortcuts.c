#include "viewer/shortcuts.h"

#include <GLFW/glfw3.h>
#include <ctype.h>

#include "viewer/dialogs/open_dialog.h"
#include "viewer/dialogs/save_dialog.h"
#include "viewer/state/command_line.h"
#include "viewer/state/opening.h"
#include "viewer/view/navigation.h"

static const double KEY_DEGREES = 5, KEY_PAN = 0.04, KEY_ZOOM = 1.15, KEY_FLIGHT = 0.05;

static bool key_pressed(const viewer *app, int key) {
    return app->input.key == key && app->input.action != GLFW_RELEASE;
}

/* By the keyboard's layout; or by the key's place, if that is not a Latin one. */
static int letter_with_control(const ui_input *input) {
    if (!input->key || input->action == GLFW_RELEASE || !(input->modifiers & GLFW_MOD_CONTROL))
        return 0;
    const char *name = glfwGetKeyName(input->key, input->scancode);
    if (name && *name >= 'a' && *name <= 'z')
        return *name;
    return input->key >= GLFW_KEY_A && input->key <= GLFW_KEY_Z ? tolower(input->key) : 0;
}

static void apply_control_letter(viewer *app, int letter) {
    const bool shift = app->input.modifiers & GLFW_MOD_SHIFT;
    if (letter == 'o')
        open_dialog_show(app);
    if (!app->engine)
        return;
    if (letter == 's')
        save_dialog_show(app, shift);
    if (letter == 'c')
        copy_command_line(app);
    if (letter == 'z' || letter == 'y')
        history_step(&app->history, letter == 'y' || shift ? 1 : -1, &app->scene,
                     app->transfer_name);
}

static void apply_arrows(viewer *app) {
    const int right = key_pressed(app, GLFW_KEY_RIGHT) - key_pressed(app, GLFW_KEY_LEFT);
    const int down = key_pressed(app, GLFW_KEY_DOWN) - key_pressed(app, GLFW_KEY_UP);
    if (!right && !down)
        return;
    if (app->input.modifiers & GLFW_MOD_SHIFT)
        pan(app, (point){right * KEY_PAN, down * KEY_PAN});
    else
        orbit(app, (point){right * KEY_DEGREES, down * KEY_DEGREES});
}

static void apply_character(viewer *app, unsigned character) {
    const int letter = character < 128 ? tolower((int)character) : 0;
    const bool on_gpu = app->engine->backend == VXM_BACKEND_GPU;
    if (letter >= 'x' && letter <= 'z')
        look_from(app, letter - 'x', islower((int)character));
    else if (letter == '+' || letter == '=' || letter == '-')
        zoom(app, letter == '-' ? 1 / KEY_ZOOM : KEY_ZOOM, (point){0, 0});
    else if (letter == 'w' || letter == 's')
        fly(app, letter == 'w' ? KEY_FLIGHT : -KEY_FLIGHT);
    else if (letter == 'r')
        reset_camera(app);
    else if (letter == 'f')
        viewer_frame(app);
    else if (letter == 'o')
        viewer_toggle_ortho(app);
    else if (letter == 'c')
        app->shows_handles ^= true;
    else if (letter == 'b')
        change_backend(app, on_gpu ? VXM_BACKEND_CPU : VXM_BACKEND_GPU);
}

static void escape(viewer *app) {
    task_progress progress;
    if (task_get_progress(&progress))
        viewer_cancel(app, progress.kind);
    else if (app->dialog != DIALOG_NONE)
        app->dialog = DIALOG_NONE;
    else
        *app->banner = '\0';
}

void shortcuts_apply(viewer *app) {
    const int control_letter = letter_with_control(&app->input);
    if (control_letter == 'q')
        glfwSetWindowShouldClose(app->window.handle, GLFW_TRUE);
    if (key_pressed(app, GLFW_KEY_ESCAPE))
        escape(app);
    if (ui_is_typing() || (app->dialog != DIALOG_NONE && app->dialog != DIALOG_HELP))
        return;
    if (key_pressed(app, GLFW_KEY_F1) || app->input.character == '?' || app->input.character == 'h')
        app->dialog = app->dialog == DIALOG_HELP ? DIALOG_NONE : DIALOG_HELP;
    if (app->input.character == ' ')
        app->hides_panels ^= true;
    apply_control_letter(app, control_letter);
    if (!app->engine)
        return;
    apply_arrows(app);
    apply_character(app, app->input.character);
}
