/* A volume on a backend, with whatever can be kept from one frame to the next. */
#pragma once

#include <sys/types.h>

#include "render/residency.h"

struct vxm_renderer {
    const vxm_volume *volume;
    pid_t process; /* that made it */
    vxm_renderer_options options;
    residency bricks; /* its holder is the backend */
    char device[DEVICE_NAME_SIZE];
    baked_table table;
    bool table_is_set; /* the backend has `table` */
    int passes_done, pixels_summed;
    bool all_is_cut; /* in the last frame, which has said so */
};

/* Fails in a forked child, which has neither its parent's GPU nor its threads. */
vxm_status renderer_check_process(const vxm_renderer *renderer, vxm_report *report);

/* Renders the passes of a resolved scene from `first` up to `end`; see vxm_refine. */
vxm_status renderer_run(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                        film_target target, vxm_report *report);
