/* Progressive rendering, on a thread of its own. It always works on the newest scene: first a
 * draft, as coarse as it must be to keep up, and once the scene rests, the picture itself, pass by
 * pass. Each frame goes to a sink. */
#pragma once

#include "session/revision.h"

typedef struct {
    uint64_t number;  /* counts the frames, from 1 */
    uint64_t request; /* counts the scenes that were asked for, from 1 */
    int size[2];      /* that was asked for */
    int pixels[2];    /* of the picture, which is smaller in a draft */
    int passes_done, passes;
    bool is_draft;
    bool is_reduced; /* rendered from a preview, or from the copy for drafts */
    bool has_overlay;
    double seconds; /* for this draft, or for all passes so far */
    vxm_backend backend;
    uint64_t bytes_loaded; /* by the renderer, so far */
    char device[128];
} frame_info;

/* Where frames go. Every function is called on the render thread, and only `deliver` is needed. */
typedef struct {
    void *user;
    /* The images are valid during the call. `image` is NULL if the device buffer has it. The
     * overlay has the full size, and is the same in all frames of a request. */
    void (*deliver)(void *user, const frame_info *frame, const vxm_image *image,
                    const vxm_image *overlay);
    /* Device memory of the sink's own, for a GPU to write a frame of so many bytes into. NULL sends
     * the frame through host memory instead. */
    vxm_gl_buffer *(*device_buffer)(void *user, size_t bytes);
    void (*begin)(void *user), (*end)(void *user); /* as the thread starts and stops */
} frame_sink;

typedef struct progressive progressive;

/* `wake` is called on the render thread whenever that falls idle. */
vxm_status progressive_start(const frame_sink *sink, void (*wake)(void *user), void *user,
                             progressive **started, vxm_report *report);
void progressive_stop(progressive *self);

/* Returns the request's number, or 0 if there is nothing new to render. With two NULLs the thread
 * rests, and lets go of the last. */
uint64_t progressive_request(progressive *self, shared_renderer *renderer, revision *shown);

/* Gives, once, why a frame failed. */
vxm_status progressive_take_failure(progressive *self, vxm_report *report);

/* Passes on, once, the renderer's last note, such as that it has no denoiser. False if none is new.
 */
bool progressive_take_note(progressive *self, vxm_report *report);

/* Whether every frame that was asked for has been delivered, and every failure taken. */
bool progressive_is_idle(progressive *self);
