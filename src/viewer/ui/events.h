/* The window's input, queued. Dear ImGui sees one state a frame, so a click or a key that is
 * quicker than a frame would be lost: here each gets a frame of its own. */
#pragma once

#include "viewer/ui/ui.h"

void events_listen(GLFWwindow *window);

bool events_are_waiting(void);

/* Moves `input` on to the next frame. GLFW's cursor positions are multiplied by `to_points`. */
void events_take(ui_input *input, double to_points);

/* The file that was last dropped on the window, once; or NULL. */
const char *events_take_drop(void);
