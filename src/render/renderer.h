/* A renderer is a device and a cache of voxels. Layers and a view are arguments of each call. */
#pragma once

#include <sys/types.h>

#include "render/passes.h"

typedef struct {
    uint64_t of; /* a volume's id */
    vxm_volume *copy;
} reduced_copy;

/* What deferred light keeps from one call to the next. */
typedef struct {
    reduced_copy reduced[2 * MAX_LAYERS]; /* of each layer's volume, and of its mask */
    int gathered; /* which of the picture's gatherings the device's partials hold */
} deferred_light;

struct vxm_renderer {
    pid_t process;                /* that made it */
    vxm_renderer_options options; /* whose only_scene is not read after it is made */
    voxel_cache cache;
    char device_name[DEVICE_NAME_SIZE]; /* a copy, since the device may be replaced */
    vxm_volume *volume;                 /* a reference to the one that a vxm_scene shows, or NULL */
    bool is_undecided;                  /* its one picture will choose the device */
    bool matches_single_pictures;  /* its pixels are to be those of a renderer for one picture */
    const scene_view *detail_view; /* if not NULL, a pyramid's level is the one that this needs */

    /* Kept from the last call. */
    baked_table tables[MAX_FIELDS];
    baked_environment environment;
    deferred_light deferred;
    helper_process denoiser;
    int passes_done, pixels_summed;
    bool all_is_cut, lacks_denoiser; /* each has been noted */
};

/* Fails in a forked child, which must leave its parent's device alone. */
vxm_status renderer_check_process(const vxm_renderer *renderer, vxm_report *report);

/* Loads a picture's volumes if they fit at once, so that vxm_renderer_streams speaks of them. */
vxm_status renderer_prepare(vxm_renderer *renderer, picture wanted, vxm_report *report);

/* vxm_render, vxm_refine and vxm_refine_gl, for any layers. */
vxm_status renderer_render(vxm_renderer *renderer, picture wanted, vxm_image **image,
                           vxm_report *report);
vxm_status renderer_refine(vxm_renderer *renderer, picture wanted, int first, int end,
                           vxm_image **image, vxm_report *report);
vxm_status renderer_refine_gl(vxm_renderer *renderer, picture wanted, int first, int end,
                              vxm_gl_buffer *shared, vxm_report *report);

/* vxm_render_document, with `matches_single_pictures` for that call. */
vxm_status renderer_render_for_file(vxm_renderer *renderer, const vxm_document *document,
                                    vxm_image **image, vxm_report *report);

/* Whether its last picture may differ a little from that of a renderer for one picture. */
static inline bool renderer_differs_from_single(const vxm_renderer *renderer) {
    return renderer->cache.device->differs_from_single;
}

/* Brings the device up to date with a picture, and describes a pass for it to run. */
vxm_status renderer_begin_pass(vxm_renderer *renderer, picture wanted, film_stage stage,
                               render_pass *pass, vxm_report *report);

/* The passes from `first` up to `end`, into any target. It never changes the device. */
vxm_status renderer_run(vxm_renderer *renderer, picture wanted, int first, int end,
                        film_target target, vxm_report *report);

/* The same for soft light or paths, of volumes that are in bricks. */
vxm_status deferred_run(vxm_renderer *renderer, picture wanted, int first, int end,
                        film_target target, vxm_report *report);
void deferred_free(deferred_light *kept);

/* vxm_scene_pick for any layers, less the voxel and its value. */
vxm_status picture_pick(picture wanted, int x, int y, vxm_hit *hit, vxm_report *report);
