#include "viewer/ui/events.h"

#include <GLFW/glfw3.h>
#include <limits.h>
#include <stdio.h>

typedef struct {
    enum { MOTION, WHEEL, BUTTON, KEY, CHARACTER } kind;
    point amount;
    int code, scancode, action, modifiers;
    double time;
} event;

enum { CAPACITY = 4096, JITTER_POINTS = 8 };

static struct {
    event ring[CAPACITY];
    size_t added, taken;
    bool reported_down[GLFW_KEY_LAST + 1];
    char dropped_path[PATH_MAX];
    bool has_drop;
} queue;

static void add(event happened) {
    happened.time = glfwGetTime();
    if (queue.added - queue.taken < CAPACITY)
        queue.ring[queue.added++ % CAPACITY] = happened;
}

static void on_motion(GLFWwindow *window, double x, double y) {
    (void)window;
    add((event){MOTION, .amount = {x, y}});
}

static void on_crossing(GLFWwindow *window, int entered) {
    bool dragging = false;
    for (int button = 0; button < BUTTON_COUNT; button++)
        dragging |= glfwGetMouseButton(window, button) == GLFW_PRESS;
    if (!entered && !dragging)
        on_motion(window, NAN, NAN);
}

static void on_wheel(GLFWwindow *window, double x, double y) {
    (void)window;
    add((event){WHEEL, .amount = {x, y}});
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    (void)window;
    if (button < BUTTON_COUNT)
        add((event){BUTTON, .code = button, .action = action, .modifiers = modifiers});
}

/* A key that types something is reported by its character alone, unless Ctrl is held. */
static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)window;
    if (key == GLFW_KEY_UNKNOWN)
        return;
    const bool matters = action == GLFW_RELEASE
                             ? queue.reported_down[key]
                             : key >= GLFW_KEY_ESCAPE || (modifiers & GLFW_MOD_CONTROL);
    if (!matters)
        return;
    queue.reported_down[key] = action != GLFW_RELEASE;
    add((event){KEY, .code = key, .scancode = scancode, .action = action, .modifiers = modifiers});
}

static void on_character(GLFWwindow *window, unsigned character) {
    (void)window;
    add((event){CHARACTER, .code = (int)character});
}

static void on_drop(GLFWwindow *window, int count, const char **paths) {
    (void)window;
    queue.has_drop = count > 0;
    if (queue.has_drop)
        snprintf(queue.dropped_path, sizeof queue.dropped_path, "%s", paths[0]);
}

void events_listen(GLFWwindow *window) {
    glfwSetCursorPosCallback(window, on_motion);
    glfwSetCursorEnterCallback(window, on_crossing);
    glfwSetScrollCallback(window, on_wheel);
    glfwSetMouseButtonCallback(window, on_button);
    glfwSetKeyCallback(window, on_key);
    glfwSetCharCallback(window, on_character);
    glfwSetDropCallback(window, on_drop);
}

bool events_are_waiting(void) {
    return queue.taken < queue.added;
}

static void apply(event happened, ui_input *input, double to_points) {
    input->time = happened.time;
    if (happened.kind == MOTION)
        input->pointer = (point){happened.amount.x * to_points, happened.amount.y * to_points};
    if (happened.kind == WHEEL)
        input->wheel += happened.amount.y;
    if (happened.kind == BUTTON)
        input->buttons[happened.code] = happened.action == GLFW_PRESS;
    if (happened.kind == BUTTON || happened.kind == KEY)
        input->modifiers = happened.modifiers;
    if (happened.kind == CHARACTER)
        input->character = (unsigned)happened.code;
    if (happened.kind == KEY) {
        input->key = happened.code;
        input->scancode = happened.scancode;
        input->action = happened.action;
    }
}

/* The wheel acts on what is under the pointer, which must stay there for that frame. */
static bool leaves_the_wheel(event next, const ui_input *input, double to_points) {
    const point to = {next.amount.x * to_points, next.amount.y * to_points};
    return next.kind == MOTION && input->wheel != 0 &&
           !(distance_between(to, input->pointer) <= JITTER_POINTS);
}

void events_take(ui_input *input, double to_points) {
    input->time = glfwGetTime();
    input->wheel = 0;
    input->key = 0;
    input->character = 0;
    for (bool first = true; events_are_waiting(); first = false) {
        const event next = queue.ring[queue.taken % CAPACITY];
        const bool merges = next.kind == MOTION || next.kind == WHEEL;
        if ((!merges && !first) || leaves_the_wheel(next, input, to_points))
            return;
        queue.taken++;
        apply(next, input, to_points);
        if (!merges)
            return;
    }
}

const char *events_take_drop(void) {
    const bool dropped = queue.has_drop;
    queue.has_drop = false;
    return dropped ? queue.dropped_path : NULL;
}
