/* Renders into OpenGL textures: by interop where CUDA and OpenGL share a GPU, and otherwise through
 * host memory. It lives on the render thread, whose OpenGL context must be current. */
#pragma once

#include "viewer/ui/texture.h"
#include "viewer/work/engine.h"

typedef enum { ROUTE_UPLOAD, ROUTE_INTEROP, ROUTE_HOST_COPY } frame_route;

typedef struct {
    vxm_image *image;
    unsigned buffer;
    size_t buffer_size;
    vxm_gl_buffer *shared;
    double rendered_at;   /* when the last picture was done, but for its upload */
    frame_route route;    /* of the last picture */
    char no_interop[200]; /* the reason, once it has been tried in vain */
} canvas;

/* vxm_refine, into `target`. */
vxm_status canvas_refine(canvas *self, engine *source, const vxm_scene *scene, int first, int end,
                         texture *target, vxm_report *report);

void canvas_free(canvas *self);

void upload_image(texture *target, const vxm_image *image);
