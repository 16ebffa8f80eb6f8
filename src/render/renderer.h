/* A volume on a backend, with whatever can be kept from one frame to the next. */
#pragma once

#include "render/backend.h"
#include "render/table.h"

struct vxm_renderer {
    const vxm_volume *volume;
    backend *backend;
    bool plain;

    baked_table table;
    bool table_is_set; /* the backend has `table` */
    cell_grid grid;    /* that the backend has measured */
    cell_test mapped;  /* what its skip map was built for; no intervals if it has none */
    cell_box present;  /* in that map */
    int passes_done, pixels_summed;
};

/* Renders the passes of a resolved scene from `first` up to `end`; see vxm_refine. */
vxm_status renderer_run(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                        film_target target, vxm_report *report);
