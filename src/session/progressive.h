/* Progressive rendering, on a thread of its own. It always works on the newest scene: first a
 * draft, as coarse as it must be to keep up, and once the scene rests, the picture itself, pass by
 * pass. Each frame goes to a sink. */
#pragma once

#include "session/resources.h"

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
    char device[128];
} frame_info;

/* Where frames go. Every function is called on the render thread, and only `deliver` is needed. */
typedef struct {
    void *user;
    /* The images are valid during the call. `picture` is NULL if refine_on_device made it. The
     * overlay has the full size, and is the same in all frames of a request. */
    void (*deliver)(void *user, const frame_info *frame, const vxm_image *picture,
                    const vxm_image *overlay);
    /* vxm_refine for a GPU renderer, into device memory of the sink's own. VXM_ERROR_UNAVAILABLE
     * sends the frame through host memory instead. */
    vxm_status (*refine_on_device)(void *user, vxm_renderer *renderer, const vxm_scene *scene,
                                   int first, int end, vxm_report *report);
    void (*begin)(void *user), (*end)(void *user); /* as the thread starts and stops */
} frame_sink;

typedef struct progressive progressive;

/* `wake` is called on the render thread whenever that falls idle. */
vxm_status progressive_start(const frame_sink *sink, void (*wake)(void *user), void *user,
                             progressive **started, vxm_report *report);
void progressive_stop(progressive *self);

/* Returns the request's number, or 0 if there is nothing new to render. With no renderer the thread
 * rests, and lets go of the last. */
uint64_t progressive_request(progressive *self, shared_renderer *renderer, const vxm_scene *scene);

/* Gives, once, why a frame failed. */
vxm_status progressive_take_failure(progressive *self, vxm_report *report);

/* Whether every frame that was asked for has been delivered, and every failure taken. */
bool progressive_is_idle(progressive *self);
