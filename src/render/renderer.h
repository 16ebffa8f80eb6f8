/* A renderer is a device and a cache of voxels. Layers and a view are arguments of each call. */
#pragma once

#include <sys/types.h>

#include "render/cache.h"

struct vxm_renderer {
    pid_t process; /* that made it */
    vxm_renderer_options options;
    voxel_cache cache;
    char device_name[DEVICE_NAME_SIZE]; /* a copy, since the device may be replaced */
    vxm_volume *volume;                 /* a reference to the one that a vxm_scene shows */

    /* Kept from the last call. */
    baked_table tables[MAX_LAYERS];
    bool device_has_table[MAX_LAYERS];
    int passes_done, pixels_summed;
    bool all_is_cut;
};

/* All resolved. The volumes need not be ones that the renderer has seen. */
typedef struct {
    const scene_layer *layers;
    int layer_count;
    const scene_view *view;
} picture;

/* vxm_render and vxm_refine, for any layers. */
vxm_status renderer_render(vxm_renderer *renderer, picture wanted, vxm_image **image,
                           vxm_report *report);
vxm_status renderer_refine(vxm_renderer *renderer, picture wanted, int first, int end,
                           vxm_image **image, vxm_report *report);

/* The passes from `first` up to `end`, into any target. It never changes the device. */
vxm_status renderer_run(vxm_renderer *renderer, picture wanted, int first, int end,
                        film_target target, vxm_report *report);

/* Makes a scene of the renderer's own volume into a resolved layer and view. */
vxm_status renderer_import(const vxm_renderer *renderer, const vxm_scene *scene, scene_layer *layer,
                           scene_view *view, vxm_report *report);
