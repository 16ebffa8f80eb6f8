/* The render thread. It always works on the newest scene: first a draft, as coarse as it must be to
 * keep up, and once the scene rests, the picture itself, pass by pass. */
#pragma once

#include "viewer/ui/ui.h"
#include "viewer/work/canvas.h"

typedef struct {
    uint64_t number; /* of the frames painted so far; 0 before the first */
    uint64_t order;  /* of the scenes asked for so far */
    texture picture, overlay;
    bool has_overlay;
    int size[2]; /* asked for; a draft's picture is smaller */
    int passes_done, passes;
    bool is_draft;
    bool is_reduced; /* rendered from a preview, or from the copy for drafts */
    double seconds;  /* for this draft, or for all passes so far */
    frame_route route;
    char device[128], no_interop[200];
} frame;

typedef struct painter painter;

/* `context` shares its objects with the caller's, and is current on no thread. */
vxm_status painter_start(GLFWwindow *context, painter **started, vxm_report *report);
void painter_stop(painter *self);

/* Returns whether this is a new picture to paint. With no engine it rests, and lets go of the last.
 */
bool painter_order(painter *self, engine *source, const vxm_scene *scene);

/* Whether the last order's first frame comes within `seconds`. Nothing else here waits for one. */
bool painter_await(painter *self, double seconds);

/* The newest frame, which stays valid until the next call. */
const frame *painter_latest(painter *self);

/* Gives, once, why a frame failed. */
bool painter_take_failure(painter *self, char message[VXM_MESSAGE_SIZE]);

/* Whether all that was ordered is done, and has been taken. */
bool painter_is_idle(painter *self);
