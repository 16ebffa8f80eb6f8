/* A volume on a backend, with whatever can be kept from one frame to the next. */
#pragma once

#include "render/backend.h"
#include "render/table.h"

struct vxm_renderer {
    const vxm_volume *volume;
    backend *backend;
    bool plain;

    baked_table table;
    cell_grid grid;     /* that the backend has measured */
    cell_box present;   /* in the backend's skip map */
    bool backend_ready; /* the backend's table and skip map match `table` */
};

/* Brings the backend up to date with a scene, and describes the frame for it to march. */
vxm_status renderer_prepare(vxm_renderer *renderer, const vxm_scene *scene, march_frame *frame,
                            vxm_report *report);
