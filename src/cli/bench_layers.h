/* The benchmark's layered scenes, each beside the layers that it is made of. Their volumes are
 * derived from the one that is given, so that any file will do. */
#pragma once

#include "voxmarch.h"

enum { LAYERED_SCENES = 9, BENCH_VOLUMES = 6 };

typedef struct {
    vxm_volume *at[BENCH_VOLUMES];
} bench_volumes;

/* `made` starts zeroed, and is freed even after a failure. */
vxm_status bench_volumes_create(const vxm_volume *source, bench_volumes *made, vxm_report *report);
void bench_volumes_free(bench_volumes *made);

const char *layered_scene_name(int index);

/* Adds a scene's layers to an empty document, and sets its mode and shading. */
vxm_status layered_scene_fill(int index, const bench_volumes *volumes, vxm_document *document,
                              vxm_report *report);
