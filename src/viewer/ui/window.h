/* The window and its OpenGL contexts. */
#pragma once

#include "viewer/ui/ui.h"
#include "voxmarch.h"

typedef struct {
    GLFWwindow *handle;
    GLFWwindow *backstage; /* hidden; its context shares the window's objects with another thread */
    int pixels[2];
    double scale; /* pixels per point */
    point size;
    double cursor_to_points;
} window;

/* Comes first. After it, and until window_disconnect, any thread may call glfwPostEmptyEvent. */
vxm_status window_connect(vxm_report *report);
void window_disconnect(void);

/* Leaves the window's context current. */
vxm_status window_open(window *self, vxm_report *report);

/* Brings the sizes up to date. False while there is nothing to draw on. */
bool window_measure(window *self);

void window_name_file(const window *self, const char *name);
