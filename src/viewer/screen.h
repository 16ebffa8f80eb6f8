/* The session's frames, on their way to the window. The render thread fills OpenGL textures in a
 * context of its own: by interop where CUDA and OpenGL share a GPU, and otherwise from host memory.
 * Three sets of them go round, so that neither thread waits for the other. */
#pragma once

#include "session/progressive.h"
#include "viewer/ui/window.h"

typedef struct {
    frame_info info; /* its number is 0 before the first frame */
    texture picture, overlay;
    bool by_interop;
    char no_interop[200]; /* the reason, once it has been tried in vain */
} screen_frame;

/* `context` shares its objects with the caller's, and is current on no thread. */
vxm_status screen_start(GLFWwindow *context, frame_sink *sink, vxm_report *report);

/* After the sink has been detached. */
void screen_stop(void);

/* Whether the first frame of a request comes within `seconds`. */
bool screen_await(uint64_t request, double seconds);

bool screen_has_new_frame(void);

/* The newest frame, which stays valid until the next call. */
const screen_frame *screen_latest(void);

void screen_clear(color fill);

/* `viewport` is x, y, width and height, as glViewport takes them. */
void screen_show(const screen_frame *shown, const int viewport[4]);
